//! The diff of two saved inventories, which may have been made in different ways.

use super::{Matcher, Side, describe, matched, pair_by_id};
use crate::error::{Error, Result};
use crate::model::{Diff, Listed};
use crate::wire::inventory::MIXED;
use crate::wire::saved::{SavedInventory, SavedTest};

pub fn diff_saved<'a>(base: &'a SavedInventory, head: &'a SavedInventory) -> Result<Diff<'a, SavedTest>> {
    let single = |inventory: &'a SavedInventory| inventory.framework.as_deref().filter(|name| *name != MIXED);
    if let Some((before, after)) = single(base).zip(single(head)).filter(|(before, after)| before != after) {
        return Err(Error::Invalid(format!(
            "the inventories have different frameworks: the base's `framework` is {before:?} and the head's {after:?}. \
             Give two scans of one project, or use `testdelta compare`, which follows tests to another runner"
        )));
    }
    let side = |inventory: &'a SavedInventory| Side {
        tests: &inventory.tests,
        uncollected: inventory.uncollected.iter().collect(),
        links: &inventory.links,
        diagnostics: &inventory.diagnostics,
    };
    let sides = [&side(base), &side(head)];
    let matcher = match base.tool == head.tool {
        _ if two_repositories(base, head).is_some() => Matcher::new(sides),
        true => matched(sides),
        false => {
            let mut matcher = Matcher::new(sides);
            pair_by_id(&mut matcher);
            matcher
        }
    };
    let mut diff = describe(sides, matcher, base.tool == head.tool);
    diff.warnings.splice(..0, doubts(base, head));
    Ok(diff)
}

/// The warnings about how the two files were made.
fn doubts(base: &SavedInventory, head: &SavedInventory) -> Vec<String> {
    let mut warnings = vec![];
    if base.tool != head.tool {
        let [before, after] = [&base.tool, &head.tool].map(|tool| format!("{} {}", tool.name, tool.version));
        warnings.push(format!(
            "The scans come from different tool versions, `{before}` and `{after}`. Tests are matched by id alone, \
             and their bodies and dependencies are not compared."
        ));
    }
    if let Some((before, after)) = base.options.as_ref().zip(head.options.as_ref()).filter(|(a, b)| a != b) {
        warnings.push(format!(
            "The scans were made with different options (`{}`), so some changes may come from those.",
            before.differences(after).join("`, `")
        ));
    }
    if let Some((before, after)) = two_repositories(base, head) {
        warnings.push(format!(
            "The scans are of different repositories, `{before}` and `{after}`, so no test matches. \
             If one is a fork of the other, scan both with one `TESTDELTA_REPOSITORY`."
        ));
    }
    if let Some(test) = base.tests.iter().chain(&head.tests).find(|test| test.state.is_none()) {
        warnings.push(format!(
            "Some tests, such as `{}`, have a `state` that this version does not know, so they count as neither skipped nor running.",
            test.name()
        ));
    }
    warnings
}

fn two_repositories<'a>(base: &'a SavedInventory, head: &'a SavedInventory) -> Option<(&'a String, &'a String)> {
    base.repository.as_ref().zip(head.repository.as_ref()).filter(|(before, after)| before != after)
}
