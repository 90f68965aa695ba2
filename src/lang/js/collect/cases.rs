//! Tables and loops: one declaration each, or one for each row when cases are expanded.

use std::rc::Rc;
use std::sync::Arc;

use crate::lang::js::ast;
use crate::lang::js::eval::{Closure, List, Machine, Object, Value};
use crate::model::{Cases, Table};
use crate::syntax::Node;

/// One enclosing table or loop.
pub(super) struct Repetition {
    is_table: bool,
    count: Option<u64>,
    /// The row that is being declared, when cases are expanded.
    index: Option<u64>,
    table: Option<Arc<Table>>,
}

/// The cases of a test inside these repetitions, outermost first.
fn cases_of(repetitions: &[&Repetition]) -> Cases {
    let rank =
        |rank: u64, repetition: &&Repetition| rank.checked_mul(repetition.count?)?.checked_add(repetition.index?);
    let expanded: Vec<_> = repetitions.iter().copied().filter(|repetition| repetition.index.is_some()).collect();
    let mut counts =
        repetitions.iter().map(|repetition| if repetition.index.is_some() { Some(1) } else { repetition.count });
    Cases {
        is_parameterized: repetitions.iter().any(|repetition| repetition.is_table),
        is_in_loop: repetitions.iter().any(|repetition| !repetition.is_table),
        count: counts.try_fold(1_u64, |product, count| product.checked_mul(count?)).filter(|_| !repetitions.is_empty()),
        index: expanded.iter().try_fold(0, rank).filter(|_| !expanded.is_empty()),
        tables: repetitions.iter().filter_map(|repetition| repetition.table.clone()).collect(),
        row_guards: vec![],
    }
}

type Visit<'v, M, V> = &'v mut dyn FnMut(&mut M, Option<(usize, V)>);

impl<'a> Machine<'_, 'a> {
    /// Visits each row with its index when cases are expanded and known, and otherwise once with none.
    pub fn for_each_case(
        &mut self,
        source: Closure<'a>,
        is_table: bool,
        rows: &dyn Fn(&mut Self) -> Value<'a>,
        visit: Visit<'_, Self, Value<'a>>,
    ) {
        let expands = self.modules.sources.options.expand_cases;
        let known_rows = |machine: &mut Self| match rows(machine) {
            Value::List(list) if !list.is_open => Some(list),
            _ => None,
        };
        if let Some(list) = expands.then(|| known_rows(self)).flatten().filter(|list| !list.items.is_empty()) {
            for (index, row) in list.items.iter().enumerate() {
                let first = self.declared();
                visit(self, Some((index, row.clone())));
                self.repeated(
                    first,
                    Repetition {
                        is_table,
                        count: Some(list.items.len() as u64),
                        index: Some(index as u64),
                        table: None,
                    },
                );
            }
            return;
        }
        let first = self.declared();
        visit(self, None);
        // The rows are looked at only if they turn out to declare tests.
        if self.declared() > first {
            let list = known_rows(self);
            let table = list.as_ref().and_then(|list| self.table(list, source)).map(Arc::new);
            self.repeated(
                first,
                Repetition { is_table, count: list.map(|list| list.items.len() as u64), index: None, table },
            );
        }
    }

    fn declared(&self) -> usize {
        self.registry.as_ref().map_or(0, |registry| registry.tests.len())
    }

    fn repeated(&mut self, first: usize, repetition: Repetition) {
        let repetition = Rc::new(repetition);
        for declared in self.registry.iter_mut().flat_map(|registry| &mut registry.tests[first..]) {
            declared.repetitions.push(repetition.clone());
            declared.test.cases =
                cases_of(&declared.repetitions.iter().rev().map(|repetition| &**repetition).collect::<Vec<_>>());
        }
    }

    fn table(&mut self, list: &List<'a>, source: Closure<'a>) -> Option<Table> {
        let written = list.literal.unwrap_or(source);
        let literal_rows = list.literal.filter(|literal| {
            literal.node.children().count() == list.items.len()
                && literal.node.child_of_kind("spread_element").is_none()
        });
        let rows: Option<Vec<String>> = match literal_rows {
            Some(literal) => Some(literal.node.children().map(Node::print).collect()),
            None => list.items.iter().map(printed).collect(),
        };
        let rows = rows.filter(|rows| self.afford(rows.iter().map(String::len).sum::<usize>() / 8))?;
        Some(Table { place: self.place(written.node, written.frame), rows })
    }

    /// The rows given to `each`: an array, several arrays, or a template with a heading.
    pub(super) fn rows_of(&mut self, call: Closure<'a>) -> Value<'a> {
        let Some(template) = call.node.field("arguments").filter(|arguments| arguments.kind() == "template_string")
        else {
            return ast::arguments(call.node).next().map_or(Value::Unknown, |rows| self.value(rows, call.frame));
        };
        let heading = template.text()[1..].split("${").next().unwrap_or("");
        let columns: Vec<Rc<str>> = heading.split('|').map(|column| column.trim().into()).collect();
        let cells: Vec<_> = template
            .children()
            .filter(|part| part.kind() == "template_substitution")
            .filter_map(|part| part.child(0))
            .collect();
        Value::list(cells.chunks(columns.len()).map(|row| {
            let entries = columns
                .iter()
                .cloned()
                .zip(row.iter().map(|node| Value::Lazy(Closure { node: *node, frame: call.frame })))
                .collect();
            Value::Object(Object { entries, is_open: false }.into())
        }))
    }

    /// A table's title as the runner prints it for one row.
    pub(super) fn title_for_row(&mut self, pattern: &str, index: usize, row: &Value<'a>) -> String {
        let row = self.force(row);
        let cells = if let Value::List(list) = &row { list.items.clone() } else { vec![row.clone()] };
        let mut cells_left = cells.iter();
        let (mut title, mut rest) = (String::new(), pattern);
        while let Some(at) = rest.find(['%', '$']) {
            title.push_str(&rest[..at]);
            rest = &rest[at..];
            let path = rest[1..]
                .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.')
                .next()
                .unwrap_or("")
                .trim_end_matches('.');
            let (length, text) = match rest.get(..2) {
                Some("%%") => (2, Some("%".into())),
                Some("%#" | "$#") => (2, Some(index.to_string())),
                Some("%$") => (2, Some((index + 1).to_string())),
                Some("%s" | "%d" | "%f") => (2, cells_left.next().and_then(|cell| self.cell_text(cell, false))),
                Some("%i") => (
                    2,
                    cells_left.next().and_then(|cell| self.force(cell).as_text()?.split('.').next().map(String::from)),
                ),
                Some("%j" | "%p") => (2, cells_left.next().and_then(|cell| self.json_text(cell))),
                Some("%o" | "%O") => (2, cells_left.next().and_then(|cell| self.cell_text(cell, true))),
                _ if rest.starts_with('$') && !path.is_empty() => {
                    let holder = if path.starts_with(|c: char| c.is_ascii_digit()) {
                        &row
                    } else {
                        cells.first().unwrap_or(&row)
                    };
                    let cell = path.split('.').fold(holder.clone(), |value, key| self.member(&value, key));
                    let quotes = self.registry.as_ref().is_some_and(|registry| registry.runner.name == "vitest");
                    (1 + path.len(), self.cell_text(&cell, quotes))
                }
                _ => (1, None),
            };
            title.push_str(text.as_deref().unwrap_or(&rest[..length]));
            rest = &rest[length..];
        }
        title + rest
    }

    fn cell_text(&mut self, cell: &Value<'a>, quotes_text: bool) -> Option<String> {
        match (self.force(cell), cell) {
            (Value::Text(text), _) if quotes_text => Some(format!("'{text}'")),
            (Value::Nothing, Value::Lazy(lazy)) if matches!(lazy.node.kind(), "null" | "undefined") => {
                Some(lazy.node.text().into())
            }
            (value, _) => value.as_text().map(|text| text.to_string()),
        }
    }
}

/// A row as it is written.
fn printed(row: &Value<'_>) -> Option<String> {
    Some(match row {
        Value::Lazy(lazy) => lazy.node.print(),
        Value::Text(text) => format!("'{text}'"),
        Value::List(list) => format!("[{}]", list.items.iter().map(printed).collect::<Option<Vec<_>>>()?.join(", ")),
        Value::Object(object) => {
            let entries: Option<Vec<_>> =
                object.entries.iter().map(|(key, value)| Some(format!("{key}: {}", printed(value)?))).collect();
            format!("{{ {} }}", entries?.join(", "))
        }
        other => other.as_text()?.to_string(),
    })
}
