//! What a job took, as every subcommand that computes reports it.

use std::fmt;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use serde_json::{Map, Value, json};
use simrel::{Context, Work};
use simrel_harness::peak_rss_bytes;

use crate::watch;
use crate::wording::count;

/// The context of a job, and the time it took to read and to compute.
pub struct Cost {
    context: Context,
    read: Duration,
    compute: Duration,
    /// Otherwise the peak memory of the process says nothing of this job.
    is_alone: bool,
}

impl Cost {
    pub fn new(context: Context) -> Self {
        Self::of_one(context, Duration::ZERO, true)
    }

    /// For one model of a batch, whose text has taken the time `loading`.
    pub fn of_one(context: Context, loading: Duration, is_alone: bool) -> Self {
        Self { context, read: loading, compute: Duration::ZERO, is_alone }
    }

    pub fn read_time(&self) -> Duration {
        self.read
    }

    fn peak(&self) -> Option<u64> {
        self.is_alone.then(peak_rss_bytes)?
    }

    pub fn reading<T>(&mut self, read: impl FnOnce(&Context) -> T) -> T {
        timed(&mut self.read, || read(&self.context))
    }

    pub fn computing<T>(&mut self, compute: impl FnOnce(&Context) -> T) -> T {
        watch::stage("computing");
        timed(&mut self.compute, || compute(&self.context))
    }

    /// The JSON object `answer`, followed by what it cost.
    pub fn report(&self, mut answer: Value, work: &Work) -> Value {
        let counters = work.counters().iter().map(|&(name, amount)| (name.into(), amount.into()));
        let phases =
            work.phases().iter().map(|&(name, time)| (name.into(), time.as_secs_f64().into()));
        answer["algorithm"] = json!(self.context.options().algorithm.name());
        answer["threads"] = json!(self.context.threads());
        answer["read_seconds"] = json!(self.read.as_secs_f64());
        answer["compute_seconds"] = json!(self.compute.as_secs_f64());
        answer["peak_rss_bytes"] = json!(self.peak());
        answer["counters"] = counters.collect::<Map<_, _>>().into();
        answer["phase_seconds"] = phases.collect::<Map<_, _>>().into();
        answer
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self { read, compute, .. }, options) = (self, self.context.options());
        let threads = count(self.context.threads() as u64, "thread", "threads");
        write!(f, "{compute:.1?} by {} on {threads}, {read:.1?} to read", options.algorithm)?;
        self.peak().map_or(Ok(()), |bytes| write!(f, ", {} at peak", ByteSize(bytes)))
    }
}

fn timed<T>(total: &mut Duration, job: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = job();
    *total += start.elapsed();
    result
}
