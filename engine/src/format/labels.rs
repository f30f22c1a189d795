//! The second file of a Kripke structure, which has its propositions.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::columns::{Columns, is_boolean, proposition};
use super::error::{Fault, Parsed, ReadError};
use super::escape::{escape, unescape};
use super::read::skip_comments;
use super::source::Source;
use super::state_table::StateTable;
use super::{Compression, Format, prism};
use crate::model::{Groups, Interner, Kripke, Model, Names, State};
use crate::relation::Preorder;

impl Source {
    /// Reads it as labels for the `states`, and relates those with equal labels.
    ///
    /// It is PRISM's .lab file or a CSV table. There a row holds a state and its label, which may span
    /// several columns. Commas, semicolons or tabs separate them. The state comes first, unless a
    /// header calls another column `state`.
    pub fn state_labels(&self, states: &Names) -> Result<Preorder, ReadError> {
        self.parse(|text| {
            if !prism::is_labels(skip_comments(text)) {
                return Ok(Preorder::from_keys(StateTable::read(text, states, true)?.label_of));
            }
            let holds = prism::read_labels(text, states)?.1.into_iter().sorted().dedup();
            let holds = holds.map(|(state, it)| (state.index(), it)).collect_vec();
            Ok(Preorder::from_keys(Groups::by_key(states.len(), holds.into_iter()).iter()))
        })
    }

    /// Reads it as the [labels](Source::state_labels) of an LTS or a Kripke structure, and gives the
    /// structure that has them as its propositions.
    pub fn labelled(&self, model: &Model) -> Result<Model, ReadError> {
        self.parse(|text| {
            let unfit = || {
                Fault::whole(format!("only an LTS takes state labels here, not {}", model.kind()))
            };
            let system = Kripke::of_system(model).ok_or_else(unfit)?;
            let (states, mut initial) = (model.states(), system.initial().to_vec());
            let (names, holds) = match prism::is_labels(skip_comments(text)) {
                true => prism::read_labels(text, states)?,
                false => of_table(text, states)?,
            };
            if let Some(init) =
                names.find(Kripke::INIT).filter(|_| prism::is_labels(skip_comments(text)))
            {
                initial = holds.iter().filter(|it| it.1 as usize == init).map(|it| it.0).collect();
            }
            if initial.is_empty() {
                return Err(Fault::whole("no state has the label `init`"));
            }
            Ok(Kripke::new(system.graph().clone(), initial, names, holds).into())
        })
    }
}

fn of_table(text: &str, states: &Names) -> Parsed<(Names, Vec<(State, u32)>)> {
    let (table, mut names) = (StateTable::read(text, states, true)?, Interner::default());
    let cells = table.labels.all.items().iter().copied().sorted().dedup().collect_vec();
    let mut meanings = Vec::with_capacity(cells.len());
    for of_column in cells.chunk_by(|a, b| a.0 == b.0) {
        let values = of_column.iter().map(|&(_, value)| table.texts.get(value));
        let (column, is_boolean) = (table.heading(of_column[0].0), is_boolean(values.clone()));
        meanings.extend(values.map(|value| {
            let (name, holds) = proposition(&unescape(&column), &unescape(value), is_boolean)?;
            Some(names.intern(&name)).filter(|_| holds)
        }));
    }
    let holds = table.label_of.iter().flatten().zip(0..).flat_map(|(&label, state)| {
        let own = table.labels.all[label as usize].iter();
        own.filter_map(|cell| meanings[cells.binary_search(cell).ok()?])
            .map(move |it| (State(state), it))
    });
    Ok((names.finish(), holds.collect()))
}

impl Format {
    /// The file beside `path` for the propositions of `model`, if this format keeps them apart.
    pub fn labels_beside(self, path: &Path, model: &Model) -> Option<PathBuf> {
        let extension = match (self, model) {
            (Self::Prism, _) => "lab",
            (Self::Aldebaran, Model::Kripke(_)) => "csv",
            _ => return None,
        };
        let packing = Compression::of_path(path).map_or("", Compression::extension);
        let name = Compression::plain_name(path).with_extension(extension);
        Some(path.with_file_name(name).with_added_extension(packing))
    }

    /// Whether writing a model to `path` may put its propositions at [`labels`](Self::labels_beside).
    /// A file there must belong to the old model at `path`, and a table must look like one of ours.
    pub fn may_write_labels(self, labels: &Path, path: &Path) -> bool {
        let is_ours = || Source::open(labels).is_ok_and(|old| old.bytes().starts_with(b"state,"));
        labels != path && (!labels.exists() || path.exists() && (self == Self::Prism || is_ours()))
    }
}

/// Writes the propositions of `model` for a file in `format` that [lacks them](Format::labels_beside):
/// as a .lab file for PRISM, and else as CSV.
pub fn write_labels(model: &Model, format: Format, mut out: impl Write) -> io::Result<()> {
    let kripke = super::view::as_system(model, format)?;
    if format == Format::Prism {
        return prism::write_labels(&kripke, &mut out);
    }
    let (columns, mut table) = (Columns::of(&kripke), csv::Writer::from_writer(out));
    // A spreadsheet must not take a name for a formula, nor trim it.
    let is_text = |name: &str| {
        (!name.starts_with(['=', '+', '-', '@']) || name.parse::<i64>().is_ok())
            && name.trim() == name
    };
    let spelled = |names: Names| escape(&names, is_text, |c| !c.is_control()).names().clone();
    let headings = spelled(columns.all.iter().map(|it| &it.0).collect());
    let values = columns.all.iter().map(|it| spelled(it.1.iter().collect())).collect_vec();
    // A row needs a second column, if only an empty one.
    let filler = |text| columns.all.is_empty().then_some(std::borrow::Cow::Borrowed(text));
    table.write_record(
        ["state".into()]
            .into_iter()
            .chain(headings.iter())
            .chain(filler("label"))
            .map(String::from),
    )?;
    for state in State::all(model.states().len()) {
        let cells =
            columns.row(state).into_iter().zip(&values).map(|(place, values)| values.get(place));
        table.write_record(
            [state.0.to_string()].into_iter().chain(cells.chain(filler("")).map(String::from)),
        )?;
    }
    table.flush()
}
