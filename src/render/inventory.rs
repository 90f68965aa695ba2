//! An inventory for a terminal: how many tests there are, and which of them cannot fail or keep others from running.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::Style;

use super::escape;
use crate::model::{Inventory, State, Test, counted, number};

/// How many rows of each section are shown.
const ROWS: usize = 20;

pub struct Overview<'a> {
    pub inventory: &'a Inventory,
    /// The tests that run and check nothing, their helpers included.
    pub without_assertions: Vec<&'a Test>,
    /// A filter asked for these tests, so each is listed.
    pub is_filtered: bool,
    pub colour: bool,
}

struct Section {
    title: &'static str,
    rows: Vec<String>,
    /// The flags that list the whole of it.
    more: &'static str,
}

pub fn overview(overview: &Overview<'_>) -> String {
    let style = |style: Style| if overview.colour { style } else { Style::new() };
    let bold = style(Style::new().bold());
    let mut out = format!("{bold}{}{bold:#}\n", headline(overview.inventory));
    if overview.inventory.tests.is_empty() && !overview.is_filtered {
        out.push_str("`testdelta scan --explain FILE` says why a file is not read.\n");
    }
    for Section { title, rows, more } in sections(overview).into_iter().filter(|section| !section.rows.is_empty()) {
        let shown = if overview.is_filtered || more.is_empty() { rows.len() } else { rows.len().min(ROWS) };
        let _ = writeln!(out, "\n{bold}{title} ({}){bold:#}", number(rows.len()));
        rows[..shown].iter().for_each(|row| out.extend(["  ", &escape::line(row), "\n"]));
        if shown < rows.len() {
            let _ = writeln!(out, "  and {} more: list them with {more}", number(rows.len() - shown));
        }
    }
    out
}

fn headline(inventory: &Inventory) -> String {
    let mut runners = BTreeMap::<&str, usize>::new();
    inventory
        .tests
        .iter()
        .filter(|test| !test.runner.is_empty())
        .for_each(|t| *runners.entry(&t.runner).or_default() += 1);
    let share = |(runner, tests): (&&str, &usize)| match runners.len() {
        1 if *runner == "unknown" => "runner unknown".to_owned(),
        1 => (*runner).to_owned(),
        _ => format!("{runner} {}", number(*tests)),
    };
    let shares: Vec<_> = runners.iter().map(share).collect();
    let shares = if shares.is_empty() { String::new() } else { format!(" ({})", shares.join(", ")) };
    format!("{} in {}{shares}", counted(inventory.tests.len(), "test"), counted(inventory.files.len(), "file"))
}

fn sections(Overview { inventory, without_assertions, is_filtered, .. }: &Overview<'_>) -> Vec<Section> {
    let of = |title, more, holds: &dyn Fn(&Test) -> bool| Section {
        title,
        rows: inventory.tests.iter().filter(|test| holds(test)).map(|test| row(test, &why(test))).collect(),
        more,
    };
    let diagnostics = |title, more, are_errors: bool| {
        let found = inventory.diagnostics.iter().filter(|found| found.is_error == are_errors);
        let line = |line: Option<u32>| line.map(|line| format!(":{line}")).unwrap_or_default();
        Section { title, more, rows: found.map(|d| format!("{}{}  {}", d.file, line(d.line), d.message)).collect() }
    };
    let passed_over = inventory.uncollected.iter().map(|uncollected| row(&uncollected.test, &uncollected.reason));
    vec![
        diagnostics("Unreadable", "", true),
        of("Focused", "--only", &|test| test.focus.is_some()),
        of("Active", "", &|test| *is_filtered && test.state() == State::Active && test.focus.is_none()),
        of("Skipped", "--state skip --state fixme", &|test| matches!(test.state(), State::Skip | State::Fixme)),
        of("To do", "--state todo", &|test| test.state() == State::Todo),
        of("Expected to fail", "--state expectedToFail", &|test| test.state() == State::ExpectedToFail),
        of("Not loaded", "--state notLoaded", &|test| test.state() == State::NotLoaded),
        Section {
            title: "Without assertions",
            rows: without_assertions.iter().map(|test| row(test, "")).collect(),
            more: "--without-assertions",
        },
        Section { title: "Not collected", rows: passed_over.collect(), more: "--format json" },
        diagnostics("Warnings", "--format json", false),
    ]
}

fn row(test: &Test, remark: &str) -> String {
    let shown = |text: &str| escape::cut(text, escape::SHOWN_CHARS);
    let remark = if remark.is_empty() { String::new() } else { format!("  ({})", shown(remark)) };
    format!("{}:{}  {}{remark}", test.file, test.span.line_start, shown(&test.full_name()))
}

/// The condition and reason of the guard that decides a test's state.
pub(super) fn why(test: &Test) -> String {
    let Some(guard) = test.deciding_guard() else { return String::new() };
    let when = guard.condition.as_ref().map(|condition| format!("when {}", condition.text));
    when.into_iter().chain(guard.reason.clone()).collect::<Vec<_>>().join(": ")
}
