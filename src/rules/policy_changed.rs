use super::{Hit, Rule};
use crate::model::{Evidence, Level, Location, Message, POLICY_PATH, PolicyEdit, Revision};

pub static RULE: Rule = Rule {
    id: "policy-changed",
    level: Level::Warning,
    summary: "adds, edits or deletes `.testdelta/config.toml`",
    page: include_str!("../../docs/rules/policy-changed.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |revision, line, message| Hit::in_file(Location { file: POLICY_PATH.into(), line, revision }, message);
    let edited =
        |revision, verb| hit(revision, 1, Message::new(format!("Policy {verb}. It applies from the next change on")));
    Vec::from_iter(evidence.policy_edit.as_ref().map(|edit| match edit {
        PolicyEdit::Added => edited(Revision::Head, "added"),
        PolicyEdit::Edited => edited(Revision::Head, "edited"),
        PolicyEdit::Deleted => edited(Revision::Base, "deleted"),
        PolicyEdit::Broken { line, why } => {
            let message = Message::new("Policy broken, which would stop every later comparison: ");
            hit(Revision::Head, *line, message.and(Message::quoting(why))).level(Some(Level::Error))
        }
    }))
}
