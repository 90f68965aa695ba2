use super::{Hit, Rule};
use crate::model::{Evidence, Fate, Level, Message, Removal};

pub static RULE: Rule = Rule {
    id: "commented-out",
    level: Level::Warning,
    summary: "turns a test into a comment",
    page: include_str!("../../docs/rules/commented-out.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |removal: &Removal<'e>| {
        let Fate::CommentedOut(place) = &removal.fate else { return None };
        Some(Hit::on_former(removal.test, Message::new("Commented out")).at(place).because(&*place.file))
    };
    evidence.removed.iter().filter_map(hit).collect()
}
