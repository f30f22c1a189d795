//! Large inputs in one chunk for each thread.
//!
//! A thread reads its chunk into tables of its own, which are joined in the order of the file. So
//! the numbering and the first error are those of reading from top to bottom.

use std::fs::File;
use std::io;

use crate::run::Run;

/// The bytes that are worth a thread.
const GRAIN: usize = if cfg!(test) { 16 } else { 2 << 20 };

/// Cuts `text` after lines that `may_end` a chunk. There is at least one chunk.
pub(super) fn chunks<'a>(text: &'a str, may_end: impl Fn(&str) -> bool, run: &Run) -> Vec<&'a str> {
    let (mut chunks, mut rest) = (Vec::new(), text);
    for left in (2..=run.workers.threads_for(text.len(), GRAIN)).rev() {
        let (bytes, least) = (rest.as_bytes(), rest.len() / left);
        let mut end = memchr::memrchr(b'\n', &bytes[..least]).map_or(0, |at| at + 1);
        let found = rest[end..].split_inclusive('\n').any(|line| {
            end += line.len();
            may_end(line)
        });
        if !found || end == rest.len() {
            break;
        }
        chunks.push(&rest[..end]);
        rest = &rest[end..];
    }
    chunks.push(rest);
    if chunks.len() > 1 {
        log::debug!("reading in {} chunks", chunks.len());
    }
    chunks
}

/// The `size` bytes of `file`, if they are worth several threads. Most of the time goes to page
/// faults, which the threads share.
#[cfg(unix)]
pub(super) fn load(file: &File, size: usize, run: &Run) -> Option<io::Result<Vec<u8>>> {
    use std::os::unix::fs::FileExt;

    let workers = run.workers.for_work(size, GRAIN);
    if workers.threads() == 1 || crate::run::check_free_memory(size as u64).is_err() {
        return None;
    }
    let mut bytes = vec![0; size];
    let share = size.div_ceil(workers.threads());
    let read = |(index, part)| file.read_exact_at(part, (index * share) as u64);
    let results = workers.map_shares(&run.budget, bytes.chunks_mut(share).enumerate(), read);
    let result = results.map_err(io::Error::other).and_then(|all| all.into_iter().collect());
    Some(result.map(|()| bytes))
}

#[cfg(not(unix))]
pub(super) fn load(_: &File, _: usize, _: &Run) -> Option<io::Result<Vec<u8>>> {
    None
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::format::{Document, ReadError, ReadOptions, Source};
    use crate::testing::{seeded, with_run};
    use crate::{Context, Options};

    fn context(threads: usize) -> Context {
        Context::new(Options { threads: threads.try_into().ok(), ..Options::default() })
    }

    /// Lines, of which few are `bad`, with any line ends.
    fn lines(good: BoxedStrategy<String>, bad: &'static str) -> impl Strategy<Value = Vec<String>> {
        let line = (prop_oneof![60 => good, 1 => bad], "\n|\n|\r\n|\r|\n \n");
        vec(line.prop_map(|(line, end)| line + &end), 0..50)
    }

    fn aldebaran() -> impl Strategy<Value = String> {
        let good = r#"\([0-9], ?([a-e]|"[a-c]"|é[0-9]|a\|b|b\|a),[0-9]\)"#.boxed();
        (lines(good, r"\(1,a,10\)|\(1,a\)|des"), 0..20usize).prop_map(|(lines, wrong)| {
            format!("des (0,{},10)\n{}", lines.len() + usize::from(wrong == 0), lines.concat())
        })
    }

    fn section(kind: &'static str, label: &'static str) -> impl Strategy<Value = String> {
        let state = r#"q[0-9]|q[0-9]|[12][0-9]|é[12]|"q[0-3]"|q1:0"#;
        let edge = (state, " | | \\\\\r?\n", label, state, "| # \\\\")
            .prop_map(|(p, blank, label, q, comment)| format!("{p}{blank}{label} {q}{comment}"));
        let key = "%(Initial|Final|States)( q[0-9](:0)?){0,3}|%Alphabet [a-e]|%Epsilon c|%Other|\
            %Final !q[0-9]|%Leaf [xy]";
        lines(prop_oneof![5 => edge, 1 => key].boxed(), "q1 a|q1 a b q2|q1 \"a q2|%final")
            .prop_map(move |lines| format!("{kind}\n{}", lines.concat()))
    }

    fn read(text: &str, threads: usize) -> Result<Document, ReadError> {
        Source::new("f", text).model_in(&ReadOptions::default(), &context(threads))
    }

    proptest! {
        #![proptest_config(seeded(400))]

        #[test]
        fn any_number_of_threads_gives_the_same_model_or_error(
            text in prop_oneof![
                aldebaran(),
                section("@NFA", r#"[a-e]|[a-e]|"a"|%|\(\)"#),
                section("@NFA-explicit", r#"[a-e]|[0-9]|"a"|a &|\(\)"#),
                section("@NFA-bits", r"[a-c]|\(a \| !b\)|a & c &|\\true|\(\)"),
            ],
            threads in 2..6usize,
        ) {
            prop_assert_eq!(read(&text, threads), read(&text, 1));
        }
    }

    #[test]
    fn chunks_end_only_where_they_may() {
        let text = "one line\nanother +\nand its end\nthe last line, which is long\nfinis";
        let cut = with_run(4, |run| chunks(text, |line| !line.contains('+'), run));
        let last = "the last line, which is long\n";
        assert_eq!(cut, ["one line\nanother +\nand its end\n", last, "finis"]);
    }

    #[test]
    fn a_file_loads_whole_on_several_threads() {
        let (file, text) = (tempfile::NamedTempFile::new().unwrap(), "0123456789".repeat(10));
        std::fs::write(&file, &text).unwrap();
        assert_eq!(Source::open_in(file.path(), &context(3)).unwrap().bytes(), text.as_bytes());
    }
}
