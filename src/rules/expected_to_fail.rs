use super::{Hit, Rule, guards};
use crate::model::{Evidence, Level, Pair};

pub static RULE: Rule = Rule {
    id: "expected-to-fail",
    level: Level::Warning,
    summary: "marks a test that ran as expected to fail",
    page: include_str!("../../docs/rules/expected-to-fail.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |pair: &Pair<'e>| {
        let Some(guard) = pair.new_expected_failure().filter(|_| pair.still_runs()) else {
            return Some(guards::on_row("Expected to fail", pair, pair.new_row_guard(false)?));
        };
        Some(guards::explained("Expected to fail", guard, pair.comment.as_deref(), |message| {
            Hit::on_pair(pair, message)
        }))
    };
    evidence.pairs.iter().filter_map(hit).collect()
}
