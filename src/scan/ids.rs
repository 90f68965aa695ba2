//! Ids, by test-inventory's recipe: SHA-256 over the JSON of a name and its rank among equal names.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::lang::{Collected, explicit_ids};
use crate::model::{Diagnostic, Hash, Suite, Test, contested_ids, without_tags};

/// Gives each test and suite of one file its id, and reads the explicit ids in titles.
pub fn assign(collected: &mut Collected) {
    let mut ranks = Ranks::default();
    for test in
        collected.tests.iter_mut().chain(collected.uncollected.iter_mut().map(|uncollected| &mut uncollected.test))
    {
        test.id = ranks.next(|rank| test_id(test, rank));
        test.explicit_ids.extend(explicit_ids::in_title(&test.title));
        test.explicit_ids.sort();
        test.explicit_ids.dedup();
    }
    for suite in &mut collected.suites {
        suite.id = ranks.next(|rank| suite_id(suite, rank));
    }
}

/// Ranks equal names across the files of a package, which build constraints make possible.
pub fn separate_in_packages<'t>(tests: impl Iterator<Item = &'t mut Test>) {
    let mut ranks = Ranks::default();
    for test in tests.filter(|test| test.package.is_some()) {
        test.id = ranks.next(|rank| test_id(test, rank));
    }
}

/// A warning on each test whose explicit id another has too.
pub fn contested(tests: &[Test]) -> impl Iterator<Item = Diagnostic> {
    contested_ids(tests).into_iter().flat_map(|(id, holders)| {
        let message = format!("{} tests have the id `{id}`, so it matches none of them", holders.len());
        let warning =
            move |test: &Test| Diagnostic::warning("duplicate-id", &test.file, Some(test.span.line_start), &message);
        holders.into_iter().map(warning)
    })
}

#[derive(Default)]
struct Ranks(FxHashMap<Hash, u32>);

impl Ranks {
    fn next(&mut self, id: impl Fn(u32) -> Hash) -> Hash {
        let first = id(0);
        match *self.0.entry(first).and_modify(|rank| *rank += 1).or_default() {
            0 => first,
            rank => id(rank),
        }
    }
}

fn test_id(test: &Test, rank: u32) -> Hash {
    let path = plain_titles(&test.suite_path, test.has_tags_in_titles);
    let title = &plain_titles(std::slice::from_ref(&test.title), test.has_tags_in_titles)[0];
    match path.split_at(path.len().saturating_sub(test.parent_tests)) {
        (suites, []) => id((test.container(), suites, title, rank)),
        (suites, parents) => id((test.container(), suites, parents, title, rank)),
    }
}

fn suite_id(suite: &Suite, rank: u32) -> Hash {
    let path = plain_titles(&suite.path, suite.has_tags_in_titles);
    let (outer, title) = path.split_at(path.len().saturating_sub(1));
    id((&suite.file, "describe", outer, title.first(), rank))
}

fn plain_titles(titles: &[String], have_tags: bool) -> Cow<'_, [String]> {
    if have_tags { titles.iter().map(|title| without_tags(title)).collect() } else { titles.into() }
}

fn id(parts: impl Serialize) -> Hash {
    Hash::of(&serde_json::to_vec(&parts).expect("strings and numbers are always JSON"))
}
