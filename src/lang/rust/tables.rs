//! The tables of rstest, test-case and their like, which are written in attributes.

use std::sync::Arc;

use super::attributes::{Attribute, Attributes};
use super::declarations::{Declarations, Declared};
use super::items::ItemKind;
use super::tokens::Run;
use crate::lang::expansion;
use crate::model::{Cases, Place, Table};

/// Attributes that each give one case.
const ROWS: [&str; 2] = ["case", "test_case"];
/// How test-case turns one case off.
const IGNORING: [&str; 2] = [" => ignore", " => inconclusive"];

pub fn cases(declarations: &Declarations<'_>, function: &Declared<'_>, place: &dyn Fn(u32) -> Place) -> Cases {
    let attributes = function.attributes();
    let mut tables = vec![];
    add_tables(function, &attributes, place, &mut tables);
    for applied in attributes.named("apply") {
        let tokens = attributes.outline.tokens(&applied.rest);
        match declarations.named(tokens.all().inner().last().map_or("", Run::head)).next() {
            Some(template) => add_tables(template, &template.attributes(), place, &mut tables),
            None => tables.push(None),
        }
    }
    expansion::cases(tables)
}

fn add_tables(
    function: &Declared<'_>,
    attributes: &Attributes<'_>,
    place: &dyn Fn(u32) -> Place,
    tables: &mut Vec<Option<Arc<Table>>>,
) {
    let outline = attributes.outline;
    let table = |offset, rows: Vec<String>| Some(Arc::new(Table { place: place(function.context.near(offset)), rows }));
    let listed = |list: Run<'_>| table(list.start(), list.inner().arguments().map(Run::print).collect());
    let mut rows = vec![];
    for attribute in &attributes.all {
        let tokens = outline.tokens(&attribute.rest);
        let parts = tokens.all().inner().arguments();
        match attribute.name() {
            name if ROWS.contains(&name) => rows.push((attribute.offset, row(attribute, attributes))),
            "rstest" => {
                rows.extend(parts.filter(|part| part.head() == "case").map(|case| (case.start(), case.print())))
            }
            "test_matrix" => tables.extend(parts.filter(|part| matches!(part.head(), "[" | "(")).map(listed)),
            "parameterized" => rows.extend(parts.map(|part| (part.start(), part.print()))),
            _ => {}
        }
    }
    if let Some((first, _)) = rows.first() {
        tables.push(table(*first, rows.into_iter().map(|(_, row)| row).collect()));
    }
    let ItemKind::Function { parameters, .. } = &function.item.kind else { return };
    for attribute in outline.tokens(parameters).all().filter(|tree| tree.head() == "[").map(Run::inner) {
        match attribute.head() {
            "values" => tables.push(listed(attribute.rest())),
            "files" | "dirs" => tables.push(None),
            _ => {}
        }
    }
}

/// A case as it is written, but for any word that turns it off.
pub fn row(attribute: &Attribute<'_>, attributes: &Attributes<'_>) -> String {
    let label = attribute.path.get(1).filter(|_| attribute.name() == "case").unwrap_or(&"");
    let written = attributes.outline.tokens(&attribute.rest).all().print();
    let plain = IGNORING.iter().fold(written, |row, words| row.replace(words, " =>"));
    format!("{label}{}", plain.replace(" =>;", ";").replace(" =>)", ")"))
}

pub fn is_ignored(case: &Attribute<'_>, attributes: &Attributes<'_>) -> bool {
    let written = attributes.outline.tokens(&case.rest).all().print();
    IGNORING.iter().any(|words| written.contains(words))
}
