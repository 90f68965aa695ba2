use super::checks::{Edit, edits};
use super::{Hit, Rule};
use crate::model::{Evidence, Level};

pub static RULE: Rule = Rule {
    id: "expectation-flipped",
    level: Level::Warning,
    summary: "reverses what an assertion expects, while the test's title and other statements stay",
    page: include_str!("../../docs/rules/expectation-flipped.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |edit: &Edit<'e>| {
        let reversals: Vec<_> = edit.outcomes.iter().filter(|outcome| edit.is_reversal(outcome)).copied().collect();
        edit.hit(&reversals, |outcome| outcome.before_and_after("Now expects the opposite: "))
    };
    edits(evidence).iter().filter_map(hit).collect()
}
