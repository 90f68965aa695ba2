use super::{Hit, Rule};
use crate::model::{Evidence, Fate, Level, Message, Removal};

pub static RULE: Rule = Rule {
    id: "not-collected",
    level: Level::Warning,
    summary: "leaves a test in the source where the runner no longer finds it",
    page: include_str!("../../docs/rules/not-collected.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |removal: &Removal<'e>| {
        let Fate::NotCollected { place, reason, cause, is_doubtful } = &removal.fate else { return None };
        let hit = Hit::on_former(removal.test, Message::new("Not collected: ").and(Message::quoting(reason)));
        let hit = match is_doubtful {
            true => hit.level(Some(Level::Note)).remark(Message::new("It may never have run")),
            false => hit,
        };
        let has_moved = place.file != removal.test.file;
        let hit = if has_moved { hit.remark(Message::new("Now in ").code(&*place.file)) } else { hit };
        Some(match cause {
            Some(line_to_blame) => hit.at(line_to_blame),
            None => hit.at(place).because(format!("{}\n{reason}", place.file)),
        })
    };
    evidence.removed.iter().filter_map(hit).collect()
}
