//! What a runner's report says of the declared tests.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hash, Test};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    #[default]
    Passed,
    /// By an assertion or by an error.
    Failed,
    FailedAsExpected,
    Skipped,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["passed", "failed", "expectedToFail", "skipped"][self as usize]
    }
}

/// One result of a test.
#[derive(Debug, Clone, PartialEq)]
pub struct Run<'r> {
    pub outcome: Outcome,
    /// The row of its table, in the runner's words.
    pub case: Option<&'r str>,
    /// The Playwright project.
    pub project: Option<&'r str>,
    pub seconds: Option<f64>,
    /// Why it was skipped.
    pub reason: Option<&'r str>,
}

/// A result that belongs to no declared test, or may belong to several.
#[derive(Debug, Clone, PartialEq)]
pub struct Unmatched<'r> {
    /// The report that holds it.
    pub report: &'r str,
    pub classname: &'r str,
    pub name: &'r str,
    pub outcome: Outcome,
    /// The first few tests that it fits equally well.
    pub candidates: Vec<Hash>,
}

#[derive(Debug, Default)]
pub struct Runs<'r> {
    /// By the test's id, in the order of the reports.
    pub by_test: FxHashMap<Hash, Vec<Run<'r>>>,
    pub unmatched: Vec<Unmatched<'r>>,
    /// The tests that an unmatched result may belong to.
    pub perhaps_ran: FxHashSet<Hash>,
    /// The runners that the reports cover.
    pub runners: FxHashSet<std::sync::Arc<str>>,
}

impl<'r> Runs<'r> {
    pub fn of(&self, test: &Test) -> &[Run<'r>] {
        self.by_test.get(&test.id).map_or(&[], Vec::as_slice)
    }

    /// Whether the reports cover its runner and yet show no run of it that was not skipped.
    pub fn show_never_ran(&self, test: &Test) -> bool {
        self.runners.contains(&test.runner)
            && !self.perhaps_ran.contains(&test.id)
            && self.of(test).iter().all(|run| run.outcome == Outcome::Skipped)
    }
}
