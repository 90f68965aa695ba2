//! What matching may know of a test, whether it was just scanned or read from a saved inventory.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Hash, Sketch, State, Test};

pub trait Listed: Sync {
    fn id(&self) -> Hash;
    fn path(&self) -> &str;
    /// The file, or in Go the package.
    fn home(&self) -> &str;
    fn suites(&self) -> &[String];
    fn title(&self) -> &str;
    fn line(&self) -> u32;
    /// The state, and whether it holds only under a condition.
    fn standing(&self) -> (State, bool);
    /// Set when it stands for the rows of a table or the turns of a loop: their number, if known.
    fn cases(&self) -> Option<Option<u64>>;
    fn body_hash(&self) -> Option<Hash>;
    fn has_trivial_body(&self) -> bool;
    fn sketch(&self) -> Option<Cow<'_, Sketch>>;
    fn explicit_ids(&self) -> &[String];
    fn dependency_files(&self) -> Option<Vec<Cow<'_, str>>>;

    /// `file > suite > … > title`.
    fn name(&self) -> String {
        let suites = self.suites().iter().map(String::as_str);
        [self.path()].into_iter().chain(suites).chain([self.title()]).collect::<Vec<_>>().join(" > ")
    }
}

/// The explicit ids that several declarations have, each with those. The expanded cases of one are not several.
pub fn contested_ids<T: Listed>(tests: &[T]) -> BTreeMap<&str, Vec<&T>> {
    let mut holders = BTreeMap::<&str, Vec<&T>>::new();
    for test in tests {
        test.explicit_ids().iter().for_each(|id| holders.entry(id).or_default().push(test));
    }
    holders.retain(|_, tests| {
        tests.dedup_by(|a, b| a.cases().is_some() && (a.path(), a.line()) == (b.path(), b.line()));
        tests.len() > 1
    });
    holders
}

impl Listed for Test {
    fn id(&self) -> Hash {
        self.id
    }

    fn path(&self) -> &str {
        &self.file
    }

    fn home(&self) -> &str {
        self.container()
    }

    fn suites(&self) -> &[String] {
        &self.suite_path
    }

    fn title(&self) -> &str {
        &self.title
    }

    fn line(&self) -> u32 {
        self.span.line_start
    }

    fn standing(&self) -> (State, bool) {
        (self.state(), self.is_conditional())
    }

    fn cases(&self) -> Option<Option<u64>> {
        (self.cases.is_parameterized || self.cases.is_in_loop).then_some(self.cases.count)
    }

    fn body_hash(&self) -> Option<Hash> {
        self.body.as_ref().map(|body| body.hash)
    }

    fn has_trivial_body(&self) -> bool {
        self.has_empty_body || self.body.as_ref().is_none_or(|body| body.is_trivial)
    }

    fn sketch(&self) -> Option<Cow<'_, Sketch>> {
        self.body.as_ref().map(|body| Cow::Borrowed(&body.sketch))
    }

    fn explicit_ids(&self) -> &[String] {
        &self.explicit_ids
    }

    fn dependency_files(&self) -> Option<Vec<Cow<'_, str>>> {
        Some(self.dependencies.as_ref()?.files.iter().map(|file| Cow::Borrowed(&**file)).collect())
    }
}
