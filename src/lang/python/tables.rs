//! `parametrize` and its like: the rows, their marks, and the ids that pytest gives them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fixtures::Fixture;
use super::marks::{Kind, Mark};
use super::names::{Code, Names, Reach, Value};
use super::nodes::{Shapes, is_definition, is_sequence};
use crate::model::{Guard, Origin, Table};

pub struct Parameters<'a> {
    /// The test's arguments that the rows fill.
    pub names: Vec<String>,
    /// The rows that are written out.
    pub table: Arc<Table>,
    /// Whether those are all the rows.
    pub is_whole: bool,
    /// What the marks on rows say, by row.
    pub guards: Vec<(usize, Guard)>,
    rows: Vec<Row<'a>>,
    ids: Option<Code<'a>>,
}

struct Row<'a> {
    values: Vec<Code<'a>>,
    /// The call of `pytest.param` that holds it.
    param: Option<Code<'a>>,
}

impl<'a> Names<'a> {
    pub fn parameters(&self, mark: &Mark<'a>) -> Option<Parameters<'a>> {
        let (names, list) = match mark.kind {
            Kind::Parametrize => {
                let names = self.strings(&self.items(mark.argument(0, "argnames")?)).join(",");
                let names = names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
                (names.collect(), mark.argument(1, "argvalues")?)
            }
            Kind::Expand => (vec![], mark.argument(0, "input")?),
            Kind::ExpandArguments => (vec![], mark.code.at(mark.code.node.field("arguments")?)),
            _ => return None,
        };
        Some(self.read_table(names, list, mark.argument(3, "ids")))
    }

    pub fn fixture_parameters(&self, fixture: &Fixture<'a>) -> Option<Parameters<'a>> {
        let option = |name| fixture.mark.argument(usize::MAX, name);
        Some(self.read_table(vec![fixture.name.clone()], option("params")?, option("ids")))
    }

    fn read_table(&self, names: Vec<String>, list: Code<'a>, ids: Option<Code<'a>>) -> Parameters<'a> {
        let items = self.items(list);
        let rows: Vec<_> = items.known.iter().map(|item| self.row(*item, names.len() != 1)).collect();
        let guards = rows.iter().enumerate().flat_map(|(index, row)| {
            let marks = row.param.and_then(|param| Some(self.marks_in(param.at(param.node.keyword("marks")?))));
            self.guards_of(&marks.unwrap_or_default(), Origin::Test).into_iter().map(move |guard| (index, guard))
        });
        // A computed part is one row, so that its loss shows, unless it is all that there is.
        let computed = items.computed.iter().filter(|_| !rows.is_empty()).map(|part| format!("*{}", part.node.print()));
        let table =
            Table { place: self.literal(list).place(), rows: rows.iter().map(Row::print).chain(computed).collect() };
        let is_whole = items.computed.is_empty() && !items.varies;
        Parameters { names, table: Arc::new(table), is_whole, guards: guards.collect(), rows, ids }
    }

    fn row(&self, item: Code<'a>, is_unpacked: bool) -> Row<'a> {
        let row = self
            .resolve(item, Reach::Tests)
            .code()
            .filter(|row| row.path == item.path && !is_definition(row.node))
            .unwrap_or(item);
        if row.node.kind() == "call"
            && self.resolve(row.at(row.node.callee()), Reach::Tests).external() == "pytest.param"
        {
            return Row { values: row.node.positional().map(|value| row.at(value)).collect(), param: Some(row) };
        }
        let values = match is_unpacked && (is_sequence(row.node) || row.node.kind() == "pair") {
            true => row.node.children().map(|value| row.at(value)).collect(),
            false => vec![if matches!(row.node.kind(), "call" | "attribute") { item } else { row }],
        };
        Row { values, param: None }
    }

    /// The id of each row, when all can be known.
    pub fn row_ids(&self, parameters: &Parameters<'a>) -> Option<Vec<String>> {
        let listed = parameters.ids.map(|ids| self.items(ids));
        if !parameters.is_whole || parameters.names.is_empty() || listed.iter().any(|ids| !ids.computed.is_empty()) {
            return None;
        }
        let id = |(index, row): (usize, &Row<'a>)| {
            let own = row.param.and_then(|param| Some(param.at(param.node.keyword("id")?)));
            let given =
                own.or_else(|| listed.as_ref()?.known.get(index).copied()).filter(|id| id.node.kind() != "none");
            let values = row.values.iter().zip(&parameters.names);
            match given {
                Some(id) => self.value_id(id, "", index),
                None if row.values.len() != parameters.names.len() => None,
                None => Some(
                    values.map(|(it, name)| self.value_id(*it, name, index)).collect::<Option<Vec<_>>>()?.join("-"),
                ),
            }
        };
        Some(distinct(parameters.rows.iter().enumerate().map(id).collect::<Option<_>>()?))
    }

    fn value_id(&self, value: Code<'a>, name: &str, index: usize) -> Option<String> {
        let node = match self.value(value) {
            Value::Code(code) => code.node,
            Value::External(builtin) if !builtin.contains('.') => return Some(builtin),
            _ => return None,
        };
        let text = || node.print().replace('_', "");
        match node.kind() {
            "string" | "concatenated_string" => match node.string() {
                Some(text) => Some(escaped(&text)),
                None => Some(node.print().strip_prefix("b'")?.strip_suffix('\'')?.to_owned())
                    .filter(|it| !it.contains('\\')),
            },
            "true" | "false" | "none" => Some(text()),
            "integer" | "float" | "unary_operator" => match text().parse::<i128>() {
                Ok(whole) => Some(whole.to_string()),
                Err(_) => Some(format!("{:?}", text().parse::<f64>().ok()?)).filter(|float| !float.contains('e')),
            },
            "function_definition" | "class_definition" => Some(node.name().to_owned()),
            "lambda" => Some("<lambda>".to_owned()),
            kind => (kind == "dictionary" || is_sequence(node)).then(|| format!("{name}{index}")),
        }
    }
}

impl Row<'_> {
    /// The same with or without `pytest.param`, its id and its marks.
    fn print(&self) -> String {
        let values: Vec<_> = self.values.iter().map(|value| value.node.print()).collect();
        if let [only] = &values[..] { only.clone() } else { format!("({})", values.join(", ")) }
    }
}

/// As Python's `unicode_escape` writes it.
fn escaped(text: &str) -> String {
    let escape = |c: char| match u32::from(c) {
        _ if matches!(c, '\\' | '\n' | '\r' | '\t') => c.escape_default().to_string(),
        0x20..0x7f => c.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    text.chars().map(escape).collect()
}

/// Numbers the ids that several rows share.
fn distinct(ids: Vec<String>) -> Vec<String> {
    let mut counts = FxHashMap::<String, (usize, usize)>::default();
    ids.iter().for_each(|id| counts.entry(id.clone()).or_default().0 += 1);
    let numbered = |id: String| match counts.get_mut(&id) {
        Some((2.., used)) => {
            *used += 1;
            format!("{id}{}{}", if id.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" }, *used - 1)
        }
        _ => id,
    };
    ids.into_iter().map(numbered).collect()
}
