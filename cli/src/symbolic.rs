//! What `compare`, `reduce`, `convert` and `info` do with timed and visibly pushdown automata.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use serde_json::{Map, Value, json};
use simrel::format::Compression;
use simrel::{Question, Relation, Side};
use simrel_symbolic::{
    Difference, Ending, Move, NestedWordAutomaton, Play, Reason, Reduction, System, Timing,
};

use crate::batch::{Report, Task};
use crate::cost::Cost;
use crate::output;
use crate::wording;

/// What `compare` asks, and of which files.
pub struct Query<'a> {
    pub files: [&'a Path; 2],
    pub relation: Relation,
    pub question: Question,
    pub timing: Timing,
    pub is_json: bool,
}

pub fn compare(pair: [&System; 2], query: &Query, cost: &mut Cost) -> anyhow::Result<ExitCode> {
    let &Query { files, relation, question, timing, .. } = query;
    let comparison =
        cost.computing(|it| simrel_symbolic::compare(pair, relation, question, timing, it))?;
    let (difference, is_both) = (comparison.difference.as_ref(), question == Question::Equivalence);
    output::verdict(difference.is_none(), |out| {
        if query.is_json {
            let answer = json!({
                "relation": relation.name(),
                "model": pair[0].family().name(),
                "untimed": timing == Timing::Untimed,
                "both": is_both,
                "holds": difference.is_none(),
                "difference": difference.map(to_json),
            });
            return writeln!(out, "{}", cost.report(answer, &comparison.work));
        }
        let side = difference.map(|difference| difference.side);
        let under =
            format!("{}{relation}", if timing == Timing::Untimed { "untimed " } else { "" });
        writeln!(out, "{} ({under})", wording::headline(files, relation, is_both, side))?;
        let [lower, upper] =
            side.map_or(files, |side| [side.of(files), side.other().of(files)]).map(Path::display);
        match difference.map(|difference| &difference.reason) {
            None => Ok(()),
            Some(Reason::Formula(formula)) => {
                writeln!(out, "this formula holds in {lower} but not in {upper}:\n{formula}")
            }
            Some(Reason::Play(play)) => writeln!(
                out,
                "the attacker wins this play, in which A is {}:\n{play}",
                files[0].display()
            ),
        }
    })
}

/// Why a comparison of symbolic systems fails.
pub fn to_json(Difference { side, reason }: &Difference) -> Value {
    let name = |side: Side| side.of(["A", "B"]);
    let Play { rounds, ending } = match reason {
        Reason::Formula(formula) => {
            return json!({ "side": name(*side), "formula": formula.to_string() });
        }
        Reason::Play(play) => play,
    };
    let play = rounds.iter().map(|round| match &round.attack {
        delay @ Move::Delay(time) => json!({ "side": name(round.side), "delay": delay.duration(), "exact": time.to_string() }),
        Move::Edge { label, target, answer } => json!({ "side": name(round.side), "label": label, "target": target, "answer": answer }),
    });
    let accepts = if let Ending::Accepts(side) = *ending { Some(name(side)) } else { None };
    json!({ "side": name(*side), "play": Vec::from_iter(play), "accepts": accepts })
}

/// The family of a system in a word.
pub fn family_key(system: &System) -> &'static str {
    if let System::Timed(_) = system { "timed" } else { "nested" }
}

/// The figures of a system.
pub fn system_json(system: &System) -> Value {
    let sizes = system.sizes().into_iter().map(|(name, size)| (name.into(), size.into()));
    Map::from_iter([("kind".into(), family_key(system).into())].into_iter().chain(sizes)).into()
}

pub fn info(system: &System, task: &Task) -> anyhow::Result<Report> {
    task.report(
        || system_json(system),
        |out| {
            writeln!(out, "{:<16}{}", "model", system.family())?;
            system.sizes().iter().try_for_each(|(name, size)| writeln!(out, "{name:<16}{size}"))
        },
    )
}

/// Also writes the `map` of the states, if there is a file for it.
pub fn reduce(system: &System, map: Option<&Path>, task: &mut Task) -> anyhow::Result<Report> {
    let System::Nested(old) = system else {
        bail!("{} cannot be reduced; `convert` writes its finite quotient", system.family());
    };
    let Reduction { automaton, map: images, work } =
        task.cost.computing(|context| old.reduce(context))?;
    write(&automaton, old, task)?;
    if let Some(map) = map {
        let image = |state: simrel::model::State| {
            Some(automaton.states().get(images[state.index()]? as usize))
        };
        output::write_to(map, |out| output::write_map(old.states(), image, out))?;
    }
    let json = || {
        let answer = json!({ "model": system.family().name(), "before": sizes(old), "after": sizes(&automaton) });
        task.cost.report(answer, &work)
    };
    task.report(json, |out| {
        writeln!(out, "before  {}\nafter   {}", describe(old), describe(&automaton))
    })
}

/// Writes the automaton alone.
pub fn convert(automaton: &NestedWordAutomaton, task: &mut Task) -> anyhow::Result<Report> {
    write(automaton, automaton, task)?;
    task.report(|| sizes(automaton), |out| writeln!(out, "ats to ats: {}", describe(automaton)))
}

pub fn is_ats(path: &Path) -> bool {
    Compression::plain_name(path).extension().is_some_and(|it| it.eq_ignore_ascii_case("ats"))
}

fn write(
    automaton: &NestedWordAutomaton,
    old: &NestedWordAutomaton,
    task: &mut Task,
) -> anyhow::Result<()> {
    if let Some(path) = &task.input.output {
        let fits = is_ats(path)
            || output::is_stdout(path)
            || path.extension() == task.input.path.extension();
        ensure!(
            fits,
            "a visibly pushdown automaton can only be written as .ats, not as {}",
            path.display()
        );
        let is_lost = task.input.is_replaced && !old.is_whole_file();
        ensure!(
            !is_lost,
            "writing to {} would lose the script around the automaton",
            path.display()
        );
    }
    Ok(task.write(None, |out| automaton.write(out))?)
}

fn sizes(automaton: &NestedWordAutomaton) -> Value {
    json!({ "states": automaton.states().len(), "transitions": automaton.transitions() })
}

fn describe(automaton: &NestedWordAutomaton) -> String {
    let states = wording::count(automaton.states().len() as u64, "state", "states");
    let transitions = wording::count(automaton.transitions() as u64, "transition", "transitions");
    format!("a visibly pushdown automaton with {states} and {transitions}")
}
