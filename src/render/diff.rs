//! A diff of two inventories as Markdown.

use std::fmt::Write;

use super::escape;
use crate::model::{Diff, Kind, Listed, Message};

pub fn diff_markdown<T: Listed>(diff: &Diff<'_, T>) -> String {
    let (added, removed) = (diff.count(Kind::Added), diff.count(Kind::Removed));
    let (changed, unchanged) = (diff.changed(), diff.unchanged.len());
    let mut out =
        format!("Test inventory diff: {added} added, {removed} removed, {changed} changed, {unchanged} unchanged.\n");
    for warning in &diff.warnings {
        let _ = write!(out, "\n> {}\n", escape::markdown(&Message::quoting(warning)));
    }

    let changes = diff.changes.iter().map(|change| {
        let evidence = change.pair().map(|pair| match pair.evidence.score {
            Some(score) => format!("{} ({score}%)", pair.evidence.by.name()),
            None => pair.evidence.by.name().to_owned(),
        });
        row(&change.kinds().names().join(", "), [change.before(), change.after()], &evidence.unwrap_or_default())
    });
    let lost = diff.unknown.before.iter().map(|test| row("unknown", [Some(*test), None], ""));
    let found = diff.unknown.after.iter().map(|test| row("unknown", [None, Some(*test)], ""));
    let mut rows = changes.chain(lost).chain(found).peekable();
    if rows.peek().is_some() {
        out.push_str("\n| Changes | Before | After | Match |\n| --- | --- | --- | --- |\n");
    }
    out.extend(rows);
    out
}

fn row<T: Listed>(kinds: &str, sides: [Option<&T>; 2], evidence: &str) -> String {
    let cell = |test: &T| {
        let place = format!("{}:{}", test.path(), test.line());
        escape::cell(&format!("{} {}", escape::code(&test.name()[test.path().len() + 3..]), escape::code(&place)))
    };
    let [before, after] = sides.map(|test| test.map(cell).unwrap_or_default());
    format!("| {kinds} | {before} | {after} | {evidence} |\n")
}
