use super::{Hit, Rule};
use crate::model::{Evidence, Level, Message, Runs, State, Test};

pub static RULE: Rule = Rule {
    id: "never-ran",
    level: Level::Warning,
    summary: "adds or edits an active test that the given results lack or show as skipped",
    page: include_str!("../../docs/rules/never-ran.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let Some(runs) = evidence.runs else { return vec![] };
    // A test that this change put under an `if` is `turned-off`.
    let edited = evidence.pairs.iter().filter(|pair| is_edited(pair.before, pair.after) && !pair.is_turned_off());
    let touched = evidence.added.iter().map(|addition| addition.test).chain(edited.map(|pair| pair.after));
    let should_run = |test: &&Test| test.state() == State::Active && !test.is_type_test;
    touched.filter(should_run).filter(|test| runs.show_never_ran(test)).map(|test| hit(test, runs)).collect()
}

fn is_edited(before: &Test, after: &Test) -> bool {
    let [old_rows, new_rows] = [before, after].map(|test| test.cases.tables.iter().map(|table| &table.rows));
    let [old_body, new_body] = [before, after].map(|test| test.body.as_ref().map(|body| body.hash));
    before.id != after.id || before.state() != after.state() || old_body != new_body || old_rows.ne(new_rows)
}

fn hit<'e>(test: &'e Test, runs: &Runs<'_>) -> Hit<'e> {
    let skip = runs.of(test).first();
    let message = match skip.map(|run| run.reason) {
        None => Message::new("Never ran: it is missing from the results"),
        Some(None) => Message::new("Never ran: the results show it as skipped"),
        Some(Some(reason)) => Message::new("Never ran: skipped with the reason ").code(reason),
    };
    Hit::on(test, message).because(format!("{}\n{:?}", test.file, skip.map(|run| run.reason)))
}
