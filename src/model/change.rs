//! What happened to the tests between two inventories.

use std::borrow::Cow;

use super::test::{Hash, Test};

/// A fact about what happened to one test. A change may have several.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// The base has no counterpart of it.
    Added,
    /// The head has no counterpart of it.
    Removed,
    /// It is in another file.
    Moved,
    /// It has another title or other suites.
    Renamed,
    /// Its function differs in more than layout and comments.
    BodyChanged,
    /// It reaches code that changed.
    DependenciesChanged,
    /// It ran and is now skipped, or its skip lost its condition.
    NewlySkipped,
    /// The reverse of `NewlySkipped`.
    ReEnabled,
    /// It has another [`State`](crate::State).
    StateChanged,
    /// It has another set of tags.
    TagsChanged,
    /// It differs in anything else, such as its timeout or the reason for its skip.
    MetadataChanged,
}

impl Kind {
    pub(crate) const ALL: [Self; 11] = [
        Self::Added,
        Self::Removed,
        Self::Moved,
        Self::Renamed,
        Self::BodyChanged,
        Self::DependenciesChanged,
        Self::NewlySkipped,
        Self::ReEnabled,
        Self::StateChanged,
        Self::TagsChanged,
        Self::MetadataChanged,
    ];

    /// As JSON has it: `newlySkipped`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Moved => "moved",
            Self::Renamed => "renamed",
            Self::BodyChanged => "bodyChanged",
            Self::DependenciesChanged => "dependenciesChanged",
            Self::NewlySkipped => "newlySkipped",
            Self::ReEnabled => "reEnabled",
            Self::StateChanged => "stateChanged",
            Self::TagsChanged => "tagsChanged",
            Self::MetadataChanged => "metadataChanged",
        }
    }
}

/// A set of kinds.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kinds(u16);

impl Kinds {
    pub fn has(self, kind: Kind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }

    /// In the order of `Kind::ALL`.
    pub fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |kind| self.has(*kind))
    }

    pub fn names(self) -> Vec<&'static str> {
        self.iter().map(Kind::name).collect()
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |bits, kind| bits | 1 << kind as u16))
    }
}

/// Why two tests are taken for one, in the order tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MatchedBy {
    ExplicitId,
    Link,
    Id,
    MovedFile,
    BodyHash,
    BodyHashAndFile,
    BodyHashAndSuite,
    BodyHashAndDependencies,
    Title,
    Similarity,
}

impl MatchedBy {
    pub fn name(self) -> &'static str {
        match self {
            Self::ExplicitId => "explicitId",
            Self::Link => "link",
            Self::Id => "id",
            Self::MovedFile => "movedFile",
            Self::BodyHash => "bodyHash",
            Self::BodyHashAndFile => "bodyHashAndFile",
            Self::BodyHashAndSuite => "bodyHashAndSuite",
            Self::BodyHashAndDependencies => "bodyHashAndDependencies",
            Self::Title => "title",
            Self::Similarity => "similarity",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Match {
    pub by: MatchedBy,
    /// How alike the two tests are, from 0 to 100, where that was measured.
    pub score: Option<u8>,
    /// Set when only a link or explicit id that this same change declares joins two unlike tests.
    pub unproven: Option<Declared>,
}

/// An author's word that two tests are one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Declared {
    ExplicitId(String),
    Link { reason: String },
}

impl From<MatchedBy> for Match {
    fn from(by: MatchedBy) -> Self {
        Self { by, score: None, unproven: None }
    }
}

/// One test on both sides, with something changed.
#[derive(Debug)]
pub struct Matched<'a, T = Test> {
    pub before: &'a T,
    pub after: &'a T,
    pub kinds: Kinds,
    pub evidence: Match,
    /// The keys of the JSON record that differ, sorted.
    pub changed_fields: Vec<Cow<'static, str>>,
}

#[derive(Debug)]
pub enum Change<'a, T = Test> {
    Added(&'a T),
    Removed {
        before: &'a T,
        /// Where the head still has it, out of the runner's sight: an index into `Inventory::uncollected`.
        uncollected: Option<usize>,
    },
    Matched(Matched<'a, T>),
}

impl<'a, T> Change<'a, T> {
    pub fn before(&self) -> Option<&'a T> {
        match self {
            Self::Added(_) => None,
            Self::Removed { before, .. } | Self::Matched(Matched { before, .. }) => Some(before),
        }
    }

    pub fn after(&self) -> Option<&'a T> {
        match self {
            Self::Removed { .. } => None,
            Self::Added(after) | Self::Matched(Matched { after, .. }) => Some(after),
        }
    }

    /// The test as it is now, or as it last was.
    pub fn test(&self) -> &'a T {
        match self {
            Self::Added(test) | Self::Removed { before: test, .. } | Self::Matched(Matched { after: test, .. }) => test,
        }
    }

    pub fn pair(&self) -> Option<&Matched<'a, T>> {
        if let Self::Matched(pair) = self { Some(pair) } else { None }
    }

    pub fn kinds(&self) -> Kinds {
        match self {
            Self::Added(_) => Kinds::from_iter([Kind::Added]),
            Self::Removed { .. } => Kinds::from_iter([Kind::Removed]),
            Self::Matched(pair) => pair.kinds,
        }
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds().has(kind)
    }
}

/// Something of the base and its counterpart of the head.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Sides<T> {
    pub before: T,
    pub after: T,
}

/// Two or more tests of one inventory with the same body.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clones {
    pub body_hash: Hash,
    /// Sorted.
    pub test_ids: Vec<Hash>,
}

#[derive(Debug)]
pub struct Diff<'a, T = Test> {
    /// Sorted by the file, full name and id of `Change::test`.
    pub changes: Vec<Change<'a, T>>,
    /// Matched tests whose records do not differ, before and after. What a record leaves out, such
    /// as a table's rows or a helper's code, still may.
    pub unchanged: Vec<(&'a T, &'a T)>,
    /// Tests that only one side lists, in a file that the other side could not read.
    pub unknown: Sides<Vec<&'a T>>,
    pub clones: Sides<Vec<Clones>>,
    pub hashes_comparable: bool,
    /// Whole sentences, which may quote users' text.
    pub warnings: Vec<String>,
}

impl<T> Diff<'_, T> {
    pub fn count(&self, kind: Kind) -> usize {
        self.changes.iter().filter(|change| change.has(kind)).count()
    }

    /// The number of matched tests with any change.
    pub fn changed(&self) -> usize {
        self.changes.iter().filter_map(Change::pair).count()
    }
}
