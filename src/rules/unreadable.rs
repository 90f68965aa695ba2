use rustc_hash::FxHashMap;

use super::{Hit, Rule};
use crate::model::{Diagnostic, Evidence, Level, Location, Message, Revision, counted};

pub static RULE: Rule = Rule {
    id: "unreadable",
    level: Level::Warning,
    summary: "leaves a test file, or part of one, unparsable",
    page: include_str!("../../docs/rules/unreadable.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let mut unknown: FxHashMap<&str, usize> = FxHashMap::default();
    for test in evidence.unknown {
        *unknown.entry(&test.file).or_default() += 1;
    }
    let hit = |error: &&Diagnostic| {
        let mut message = Message::new("Could not be read: ").and(Message::quoting(&error.message));
        if let Some(count) = unknown.get(&*error.file) {
            message = message.then(Message::new(format!("What became of {} is unknown", counted(*count, "test"))));
        }
        let location = Location { file: error.file.clone(), line: error.line.unwrap_or(1), revision: Revision::Head };
        Hit::in_file(location, message).because(&*error.file)
    };
    evidence.newly_unreadable.iter().map(hit).collect()
}
