use super::checks::{Edit, Fate, edits};
use super::{Hit, Rule};
use crate::model::{Evidence, Level};

pub static RULE: Rule = Rule {
    id: "expectation-changed",
    level: Level::Note,
    summary: "keeps an assertion and changes the value it expects",
    page: include_str!("../../docs/rules/expectation-changed.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |edit: &Edit<'e>| {
        let mut changed = edit.with_fate(|fate| matches!(fate, Fate::Changed | Fate::Flipped));
        changed.retain(|outcome| !edit.is_reversal(outcome));
        edit.hit(&changed, |outcome| outcome.before_and_after("Expects another value: "))
    };
    edits(evidence).iter().filter_map(hit).collect()
}
