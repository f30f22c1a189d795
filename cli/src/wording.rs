//! The words in which summaries describe models, verdicts and written files.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use simrel::format::{Change, Document, Format, Written};
use simrel::{Model, Relation, Side};

/// The verdict of `compare` in a sentence. For a no, `side` is the file that is not simulated.
pub fn headline(
    files: [&Path; 2],
    relation: Relation,
    is_both: bool,
    side: Option<Side>,
) -> String {
    let [yes, no] = match relation {
        Relation::Modal => ["is refined by", "is not refined by"],
        _ if relation.is_symmetric() => ["is bisimilar to", "is not bisimilar to"],
        _ => ["simulates", "does not simulate"],
    };
    let files = files.map(Path::display);
    match side {
        None => format!(
            "yes: {} {yes} {}{}",
            files[1],
            files[0],
            if is_both { " and the other way round" } else { "" }
        ),
        Some(side) => {
            format!("no: {} {no} {}", side.other().of(files.each_ref()), side.of(files.each_ref()))
        }
    }
}

/// The kind and size of `model`, in a line.
pub fn describe(model: &Model) -> String {
    let (label, transition) = match model {
        Model::Tree(_) => ("symbol", "rule"),
        _ => ("label", "transition"),
    };
    let counts = [
        (model.states().len(), "state"),
        (model.used_labels(), label),
        (model.transitions(), transition),
    ];
    let [states, labels, transitions] =
        counts.map(|(n, one)| count(n as u64, one, &format!("{one}s")));
    let acceptance = match model {
        Model::Buchi(buchi) if !buchi.is_plain() => format!(" ({})", buchi.acceptance()),
        _ => String::new(),
    };
    format!("{}{acceptance} with {states}, {labels} and {transitions}", model.kind())
}

/// The size of `model`, for JSON.
pub fn sizes(model: &Model) -> serde_json::Value {
    serde_json::json!({ "states": model.states().len(), "transitions": model.transitions() })
}

/// The kind of model without its article, for JSON.
pub fn kind(model: &Model) -> &'static str {
    model.kind().name()
}

/// What `relation` converts any of `models` to before it is computed.
pub fn conversion(relation: Relation, models: &[&Model]) -> Option<&'static str> {
    models.iter().any(|model| relation.converts(model)).then_some("state-based Büchi")
}

/// Tells that word automata came from .ba files, which by default hold Büchi automata.
pub fn write_finite_reading(documents: &[Document], out: &mut dyn Write) -> io::Result<()> {
    let is_finite =
        |it: &Document| it.format == Format::Rabit && matches!(it.model, Model::Word(_));
    if documents.iter().any(is_finite) {
        writeln!(out, "read as automata on finite words")?;
    }
    Ok(())
}

/// A number and its noun.
pub fn count(number: u64, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Tells, a line each, how the file differs from the `model` that was written to it.
pub fn write_changes(model: &Model, written: &Written, out: &mut dyn Write) -> io::Result<()> {
    write_renamings(written.renamed_states(model), "state", out)?;
    write_renamings(written.renamed_labels(model), "label", out)?;
    written.changes.iter().try_for_each(|change| writeln!(out, "{}", explain(change)))?;
    match written.unused_labels_dropped as u64 {
        0 => Ok(()),
        unused => writeln!(out, "left out {} on no transition", count(unused, "label", "labels")),
    }
}

/// The sentence for `change`, with the option that goes with it.
pub fn explain(change: &Change) -> String {
    match change {
        Change::LabelsApart => format!("{change}, which --state-labels reads"),
        Change::Finite => format!("{change}: read it with --finite"),
        _ => change.to_string(),
    }
}

fn write_renamings<'a>(
    mut renamed: impl Iterator<Item = [Cow<'a, str>; 2]>,
    noun: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Some([old, new]) = renamed.next() else { return Ok(()) };
    match renamed.count() {
        0 => writeln!(out, "renamed the {noun} {old:?} to {new:?}"),
        more => writeln!(out, "renamed {} {noun}s, such as {old:?} to {new:?}", more + 1),
    }
}
