//! Results for a terminal: what failed, what should have run and did not, and what could not be joined.

use std::fmt::Write;

use super::escape;
use crate::model::{Inventory, Listed, Outcome, Runs, State, Test, Unmatched, counted, number};

/// How many rows of each section are shown.
const ROWS: usize = 20;

pub fn results(inventory: &Inventory, runs: &Runs<'_>) -> String {
    let tests =
        |holds: &dyn Fn(&Test) -> bool| inventory.tests.iter().filter(|it| holds(it)).map(Listed::name).collect();
    let unmatched = |result: &Unmatched<'_>| {
        let why = if result.candidates.is_empty() { "no such test" } else { "it fits several tests" };
        let class = if result.name.ends_with(result.classname) { "" } else { result.classname };
        format!("{class} {}: {why}", result.name).trim_start().to_owned()
    };
    let sections: [(_, Vec<String>); 3] = [
        ("Failed", tests(&|test| runs.of(test).iter().any(|run| run.outcome == Outcome::Failed))),
        ("Active, but never ran", tests(&|test| test.state() == State::Active && runs.show_never_ran(test))),
        ("Unmatched results", runs.unmatched.iter().map(unmatched).collect()),
    ];
    let mut out = format!(
        "{} joined to {} of {}, {} unmatched\n",
        counted(runs.by_test.values().map(Vec::len).sum(), "result"),
        number(runs.by_test.len()),
        counted(inventory.tests.len(), "test"),
        number(runs.unmatched.len())
    );
    for (title, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        let _ = writeln!(out, "\n{title} ({})", number(rows.len()));
        rows.iter().take(ROWS).for_each(|row| out.extend(["  ", &escape::line(row), "\n"]));
        if rows.len() > ROWS {
            let _ = writeln!(out, "  and {} more: list them with --format json", number(rows.len() - ROWS));
        }
    }
    out
}
