use super::checks::{Edit, Fate, edits};
use super::{Hit, Rule};
use crate::model::{Evidence, Level};

pub static RULE: Rule = Rule {
    id: "assertions-gone",
    level: Level::Warning,
    summary: "leaves a test that asserted something with no assertion",
    page: include_str!("../../docs/rules/assertions-gone.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |edit: &Edit<'e>| {
        edit.hit(&edit.with_fate(|fate| fate == Fate::Dropped), |lost| {
            lost.before_and_after("No assertion is left. Lost ")
        })
    };
    edits(evidence).iter().filter(|edit| edit.is_left_bare()).filter_map(hit).collect()
}
