//! What a comparison has to say, and no more than a comment needs.

use super::{Finding, Level, Listing, Location, Message, Revision};

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Report {
    pub base: Version,
    pub head: Version,
    /// The head's tests, when all were counted.
    pub total: Option<usize>,
    /// Stays true when `findings` is cut.
    pub tally: Tally,
    /// Highest level first.
    pub findings: Vec<Finding>,
    /// In the order of `Topic`, without the empty ones.
    pub changes: Vec<(Topic, Listing)>,
    /// What this comparison could not see or left out.
    pub caveats: Vec<Message>,
    /// The login of the maintainer who waived the gate.
    pub accepted_by: Option<String>,
}

/// What one side of a comparison is.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Version {
    /// The full id. `None` for the work tree, the index, and the time before the first commit.
    pub commit: Option<String>,
    /// "the work tree", "the merge base with `origin/main`". May be empty beside a commit.
    pub label: Message,
}

/// The number of findings at each level.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
}

/// The lists that fold away. A test is in the first that fits it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Added,
    Removed,
    ReEnabled,
    Edited,
    Renamed,
    Moved,
    /// Untouched tests that reach changed code. Only counted.
    Reached,
}

impl Tally {
    pub fn of(findings: &[Finding]) -> Self {
        let at = |level| findings.iter().filter(|finding| finding.level == level).count();
        Self { errors: at(Level::Error), warnings: at(Level::Warning), notes: at(Level::Note) }
    }

    pub fn needing_a_look(self) -> usize {
        self.errors + self.warnings
    }

    pub fn highest(self) -> Option<Level> {
        let levels = [(Level::Error, self.errors), (Level::Warning, self.warnings), (Level::Note, self.notes)];
        levels.into_iter().find(|(_, count)| *count > 0).map(|(level, _)| level)
    }
}

impl Report {
    pub fn count(&self, topic: Topic) -> usize {
        self.changes.iter().find(|(other, _)| *other == topic).map_or(0, |(_, listing)| listing.count)
    }

    /// Whether the change did anything to a test. Reaching changed code does not count.
    pub fn has_changes(&self) -> bool {
        self.tally.highest().is_some() || self.changes.iter().any(|(topic, _)| *topic != Topic::Reached)
    }

    pub fn version(&self, revision: Revision) -> &Version {
        match revision {
            Revision::Base => &self.base,
            Revision::Head => &self.head,
        }
    }

    /// Every location, for moving lines from one commit to another.
    pub fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let in_findings = self.findings.iter_mut().flat_map(|finding| {
            let entries = finding.tests.entries.iter_mut().chain(&mut finding.added.entries);
            entries.map(|entry| &mut entry.location).chain([&mut finding.location])
        });
        let listed = self.changes.iter_mut().flat_map(|(_, listing)| &mut listing.entries);
        in_findings.chain(listed.map(|entry| &mut entry.location))
    }
}
