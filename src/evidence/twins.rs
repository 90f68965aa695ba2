//! Removed tests of which an identical one still runs.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use crate::model::{Detail, Fate, Hash, Removal, Test};

/// How many of the tests with the same body are read.
const CANDIDATES: usize = 8;

pub fn explain<'a>(scene: Scene<'a>, open: &mut [&mut Removal<'a>]) {
    let hash = |test: &Test| test.body.as_ref().map(|body| body.hash);
    let wanted: FxHashSet<Hash> = open.iter().filter_map(|removal| hash(removal.test)).collect();
    let mut index: FxHashMap<_, Vec<&Test>> = FxHashMap::default();
    for test in scene.head.inventory.tests.iter().filter(|test| hash(test).is_some_and(|hash| wanted.contains(&hash))) {
        for key in [Key::File(&test.file), Key::Title(&test.title), Key::Any] {
            index.entry((hash(test), key)).or_default().push(test);
        }
    }
    open.par_iter_mut().for_each(|removal| {
        let test = removal.test;
        let keys = [Key::File(&test.file), Key::Title(&test.title), Key::Any];
        let candidates = keys.into_iter().filter_map(|key| index.get(&(hash(test), key)));
        let twin = candidates
            .flat_map(|tests| tests.iter().take(CANDIDATES))
            .find(|other| covers(scene, other, test) && does_the_same(&scene.head.detail(other), &removal.detail));
        if let Some(twin) = twin {
            removal.fate = Fate::Duplicate(twin);
        }
    });
}

#[derive(PartialEq, Eq, std::hash::Hash)]
enum Key<'t> {
    File(&'t str),
    Title(&'t str),
    Any,
}

/// Whether `other` runs wherever `test` did, on all of its rows.
fn covers(scene: Scene<'_>, other: &Test, test: &Test) -> bool {
    fn rows(test: &Test) -> FxHashSet<&String> {
        test.cases.tables.iter().flat_map(|table| &table.rows).collect()
    }
    let is_trivial = test.body.as_ref().is_some_and(|body| body.is_trivial);
    // One body serves any rows, and a helper's any arguments.
    let has_other_arguments = test.declared_at.is_some() && scene.base.source(test) != scene.head.source(other);
    let needs_the_name = is_trivial || test.cases.are_unread() || has_other_arguments;
    other.can_run()
        && (!test.can_run() || other.off_when().implies(&test.off_when()))
        && (!needs_the_name || other.title == test.title && other.suite_path == test.suite_path)
        && rows(test).is_subset(&rows(other))
}

/// One text under other imports, constants or hooks is another test.
fn does_the_same(a: &Detail, b: &Detail) -> bool {
    a.uses == b.uses
        && a.steps == b.steps
        && a.assertions.iter().map(|a| &a.claim).eq(b.assertions.iter().map(|b| &b.claim))
}
