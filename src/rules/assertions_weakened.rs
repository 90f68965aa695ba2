use std::cell::LazyCell;

use super::checks::{Edit, Fate, Moves, Outcome, edits};
use super::rows::NewRows;
use super::{Hit, Rule};
use crate::model::{Defect, Evidence, Level, Message, Premise};

pub static RULE: Rule = Rule {
    id: "assertions-weakened",
    level: Level::Warning,
    summary: "drops an assertion, loosens one, or keeps one from failing the test",
    page: include_str!("../../docs/rules/assertions-weakened.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let moves = LazyCell::new(|| Moves::of(evidence));
    let rows = LazyCell::new(|| NewRows::of(evidence));
    let hit = |edit: &Edit<'e>| {
        let mut weakened = edit.with_fate(|fate| !matches!(fate, Fate::Flipped | Fate::Changed));
        weakened.retain(|outcome| !moves.has(outcome, edit.before, edit.after));
        weakened.retain(|outcome| outcome.fate != Fate::Dropped || rows.host_of(&outcome.old.claim).is_none());
        edit.hit(&weakened, describe)
    };
    edits(evidence).iter().filter(|edit| !edit.is_left_bare()).filter_map(hit).collect()
}

fn describe(outcome: &Outcome<'_>) -> Message {
    let Some(new) = outcome.new else { return outcome.before_and_after("Dropped: ") };
    match outcome.fate {
        Fate::Conditional => {
            let is_new = |premise: &&Premise| outcome.old.conditions.iter().all(|old| old.written != premise.written);
            let premise = new.conditions.iter().find(is_new).or(new.conditions.last());
            let (holds, condition) = premise.map_or((true, ""), |premise| (premise.holds, &premise.written.text));
            let label = if holds { "Now checked only when " } else { "No longer checked when " };
            Message::new(label).code(condition).text(": ").code(&new.text)
        }
        Fate::Spoiled(Defect::Tautology) => outcome.before_and_after("Can no longer fail: "),
        Fate::Spoiled(Defect::Swallowed) => Message::new("Its failure is now caught and dropped: ").code(&new.text),
        Fate::Spoiled(Defect::Unawaited) => Message::new("No longer awaited: ").code(&new.text),
        Fate::Spoiled(Defect::Unreachable) => Message::new("No longer reached: ").code(&new.text),
        _ => outcome.before_and_after("Loosened: "),
    }
}
