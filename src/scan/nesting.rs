//! Points each test and suite at the suite and the test around it, by id.

use rustc_hash::FxHashMap;

use crate::lang::Collected;
use crate::model::{Hash, Span};

pub fn assign(file: &mut Collected) {
    let (mut suites, mut parents) = (Containers::default(), Containers::default());
    for suite in &file.suites {
        if let Some((title, outer)) = suite.path.split_last() {
            suites.add((outer, title), suite.span, suite.id);
        }
    }
    if file.tests.iter().any(|test| test.parent_tests > 0) {
        file.tests.iter().for_each(|test| parents.add((&test.suite_path, &test.title), test.span, test.id));
    }
    let of_suites: Vec<_> =
        (file.suites.iter()).map(|suite| suites.around(suite.path.split_last()?.1, suite.span)).collect();
    let of_tests: Vec<_> = (file.tests.iter())
        .map(|test| {
            let in_suites = &test.suite_path[..test.suite_path.len().saturating_sub(test.parent_tests)];
            let parent = parents.around(&test.suite_path, test.span).filter(|_| test.parent_tests > 0);
            (suites.around(in_suites, test.span), parent)
        })
        .collect();
    file.suites.iter_mut().zip(of_suites).for_each(|(suite, id)| suite.parent_id = id);
    file.tests.iter_mut().zip(of_tests).for_each(|(test, ids)| (test.suite_id, test.parent_id) = ids);
}

/// The titles around something, and its own.
type Name<'a> = (&'a [String], &'a str);
type Start = (u32, u32);

/// Suites or tests by name, each list in the order of declaration.
#[derive(Default)]
struct Containers<'a>(FxHashMap<Name<'a>, Vec<(Start, Hash)>>);

impl<'a> Containers<'a> {
    fn add(&mut self, name: Name<'a>, span: Span, id: Hash) {
        self.0.entry(name).or_default().push(((span.line_start, span.column_start), id));
    }

    /// Of those at `path`, the last that starts no later than `span`.
    fn around(&self, path: &'a [String], span: Span) -> Option<Hash> {
        let (title, outer) = path.split_last()?;
        let namesakes = self.0.get(&(outer, title.as_str()))?;
        let started = namesakes.partition_point(|(start, _)| *start <= (span.line_start, span.column_start));
        Some(namesakes[started.saturating_sub(1)].1)
    }
}
