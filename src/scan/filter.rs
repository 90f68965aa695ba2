//! Narrows an inventory to the tests that a question is about.

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::Scan;
use crate::model::{Inventory, State, Test};

/// A test must pass each filter that is set, and passes a list by having any one of its values.
#[derive(Debug, Default)]
pub struct Filter {
    pub states: Vec<State>,
    pub tags: Vec<String>,
    pub frameworks: Vec<String>,
    /// On the full name.
    pub pattern: Option<Regex>,
    pub only_focused: bool,
    pub without_reason: bool,
    pub without_assertions: bool,
    /// Files of which the test must reach one. Sorted.
    pub related: Option<Vec<String>>,
}

impl Filter {
    /// The filters that are set, as flags.
    pub fn flags(&self) -> Vec<String> {
        let valued = [
            ("--state", self.states.iter().map(|state| state.name().to_owned()).collect()),
            ("--tag", self.tags.clone()),
            ("--framework", self.frameworks.clone()),
            ("--grep", self.pattern.iter().map(Regex::to_string).collect()),
        ];
        let valued =
            valued.into_iter().flat_map(|(flag, values)| values.into_iter().map(move |v| format!("{flag} {v}")));
        let related = self.related.iter().map(|files| format!("--related {}", files.join(" ")));
        let switches = [
            ("--only", self.only_focused),
            ("--without-reason", self.without_reason),
            ("--without-assertions", self.without_assertions),
        ];
        valued
            .chain(related)
            .chain(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into()))
            .collect()
    }

    /// Keeps the tests that pass, the suites and files around them, and every error.
    pub fn apply(&self, scan: &Scan<'_>, inventory: &mut Inventory) {
        if self.flags().is_empty() {
            return;
        }
        inventory.tests.retain(|test| self.passes(test));
        inventory.uncollected.retain(|uncollected| self.passes(&uncollected.test));
        if self.without_assertions {
            let mut lacks = scan.lack_assertions(&inventory.tests).into_iter();
            inventory.tests.retain(|_| lacks.next() == Some(true));
            inventory.uncollected.clear();
        }
        let places = inventory
            .tests
            .iter()
            .flat_map(|test| (0..=test.suite_path.len()).map(|depth| (&*test.file, &test.suite_path[..depth])));
        let places: FxHashSet<(&str, &[String])> = places.collect();
        inventory.suites.retain(|suite| places.contains(&(&*suite.file, &suite.path[..])));
        inventory.files.retain(|file| places.contains(&(&*file.path, &[][..])));
        inventory.diagnostics.retain(|found| found.is_error || places.contains(&(&*found.file, &[][..])));
    }

    fn passes(&self, test: &Test) -> bool {
        fn any<T>(values: &[T], holds: impl Fn(&T) -> bool) -> bool {
            values.is_empty() || values.iter().any(holds)
        }
        let bare = |tag: &str| tag.trim_start_matches('@').to_owned();
        let reaches = |files: &Vec<String>| {
            let reached = test.dependencies.iter().flat_map(|reached| reached.files.iter()).chain([&test.file]);
            reached.into_iter().any(|file| files.binary_search_by(|other| other.as_str().cmp(file)).is_ok())
        };
        any(&self.states, |state| *state == test.state())
            && any(&self.tags, |tag| test.tags.iter().any(|own| bare(own) == bare(tag)))
            && any(&self.frameworks, |framework| **framework == *test.runner)
            && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(&test.full_name()))
            && (!self.only_focused || test.focus.is_some())
            && (!self.without_reason || test.deciding_guard().is_some_and(|guard| guard.reason.is_none()))
            && self.related.as_ref().is_none_or(reaches)
    }
}

impl Scan<'_> {
    /// For each test, whether it runs with no assertion that could fail, in its body or its helpers.
    pub fn lack_assertions(&self, tests: &[Test]) -> Vec<bool> {
        let lacks = |test: &Test| {
            let detail = self.project(&test.file).filter(|_| test.can_run()).map(|project| project.detail(test));
            detail.is_some_and(|detail| !detail.is_partial && detail.assertions.iter().all(|one| one.defect.is_some()))
        };
        tests.par_iter().map(lacks).collect()
    }
}
