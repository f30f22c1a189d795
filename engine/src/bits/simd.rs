//! The choice of vector instructions at run time.

use fearless_simd::{Level, dispatch};

use crate::error::named;

/// A set of vector instructions that this machine has. The default is the widest.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    level: Level,
}

impl SimdLevel {
    /// The levels of this machine, narrowest first.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut, reason = "only x86 has more levels")]
        let mut levels = vec![Self { name: "baseline", level: Level::baseline() }];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            let best = Level::new();
            let wider = [
                ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
                ("avx2", best.as_avx2().map(Level::Avx2)),
                ("avx512", best.as_avx512().map(Level::Avx512)),
            ];
            levels.extend(wider.into_iter().filter_map(|(name, l)| Some(Self { name, level: l? })));
        }
        levels
    }

    /// `baseline`, `sse4.2`, `avx2` or `avx512`. On Arm the baseline includes Neon.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Runs `job` compiled for this level. That reaches only what is inlined into it, so the
    /// closure and the loops that it calls are marked `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run<T>(self, job: impl FnOnce() -> T) -> T {
        dispatch!(self.level, _ => job())
    }

    pub(super) fn level(self) -> Level {
        self.level
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::available().pop().expect("the baseline is always there")
    }
}

named!(SimdLevel, "SIMD level for this machine", &Self::available());
