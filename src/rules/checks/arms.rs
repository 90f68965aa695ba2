//! An `if` of which one arm is left. Only one ever ran, so the other is no loss.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fate, Outcome};
use crate::model::{Assertion, Defect, Detail, Purpose};

/// Takes out the assertions of each arm that gave way to the other arm of its `if`.
pub(super) fn excuse(outcomes: &mut Vec<Outcome<'_>>, before: &Detail, gained: &[&Assertion]) {
    let gained: FxHashSet<_> =
        gained.iter().filter(|new| new.defect.is_none()).map(|new| (&new.text, new.conditions.len())).collect();
    // In a loop both arms may have run.
    let once = before.assertions.iter().filter(|old| old.purpose == Purpose::Deliberate && !old.is_repeated);
    let freed = once.filter_map(|old| {
        let (arm, outer) = old.conditions.split_last()?;
        gained.contains(&(&old.text, outer.len())).then_some(((arm.branch, arm.holds), old))
    });
    let freed: FxHashMap<_, _> = freed.collect();
    let heir = |lost: &Assertion| lost.conditions.iter().find_map(|arm| freed.get(&(arm.branch, !arm.holds)).copied());
    outcomes.retain(|outcome| match outcome.fate {
        Fate::Dropped => heir(outcome.old).is_none(),
        // A constant that picks the other arm is a setting. A condition that became one is forced.
        Fate::Spoiled(Defect::Unreachable) => outcome.new.and_then(heir).is_none_or(Assertion::may_fail),
        _ => true,
    });
}
