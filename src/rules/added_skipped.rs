use super::{Hit, Rule, guards};
use crate::model::{Addition, Evidence, Level};

pub static RULE: Rule = Rule {
    id: "added-skipped",
    level: Level::Note,
    summary: "adds a test that is skipped from the start",
    page: include_str!("../../docs/rules/added-skipped.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |added: &Addition<'e>| {
        let skips = added.test.guards.iter().filter(|guard| guard.stops());
        let guard = skips.min_by_key(|guard| guard.condition.is_some())?;
        Some(guards::explained("New, and skipped", guard, None, |message| Hit::on(added.test, message)))
    };
    evidence.added.iter().filter_map(hit).collect()
}
