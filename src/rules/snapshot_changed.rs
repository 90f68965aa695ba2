use rustc_hash::FxHashSet;

use super::{Hit, Rule};
use crate::model::{Detail, Evidence, Level, Message, Pair, Recording};

pub static RULE: Rule = Rule {
    id: "snapshot-changed",
    level: Level::Note,
    summary: "changes a test's stored or inline snapshot",
    page: include_str!("../../docs/rules/snapshot-changed.md"),
    check,
};

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let hit = |(pair, before, after): (&Pair<'e>, &Detail, &Detail)| {
        // One that is only new, or only gone, is a matter of its assertion.
        missing_from(after, before)?;
        let place = &missing_from(before, after)?.place;
        Some(Hit::on_pair(pair, Message::new("Its snapshot changed")).at(place).because(&*place.file))
    };
    evidence.detailed().filter_map(hit).collect()
}

/// The first snapshot of `other` whose content `detail` does not have.
fn missing_from<'d>(detail: &Detail, other: &'d Detail) -> Option<&'d Recording> {
    let known: FxHashSet<_> = detail.snapshots.iter().map(|recording| recording.content).collect();
    other.snapshots.iter().find(|recording| !known.contains(&recording.content))
}
