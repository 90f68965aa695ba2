//! What code reaches what: the input and the result of dependency hashing.

use std::sync::Arc;

use super::{FilePath, Hash};

#[derive(Debug, Default, Clone)]
pub struct Graph {
    pub units: Vec<Unit>,
    /// For each test that was asked about, in order, the unit that stands for it. Tests may share one.
    pub roots: Vec<u32>,
}

/// A piece of code that is reached as a whole: a declaration, a file or a package.
///
/// A test's hash is that of the set of units it reaches, so the route to a unit never counts. Where
/// the route matters, as with an import that is pointed elsewhere, some unit's hash must say so.
#[derive(Debug, Clone)]
pub struct Unit<Id = u32> {
    /// `None` for a unit that only groups others.
    pub file: Option<FilePath>,
    /// For display. Empty for a whole file.
    pub name: String,
    pub line: u32,
    /// Of its own code, blind to layout. `None` when it has none, and so counts for nothing itself.
    pub hash: Option<Hash>,
    pub uses: Vec<Id>,
    pub unfollowed: Vec<Unfollowed>,
    pub writes: Vec<Write<Id>>,
    /// It only says how others are joined, as an import does, so a change in them explains more.
    pub is_link: bool,
}

/// A change to a variable that later tests of the same file would see.
#[derive(Debug, Clone, Copy)]
pub struct Write<Id = u32> {
    pub variable: Id,
    /// What the variable held before is gone.
    pub resets: bool,
}

/// A place where more is taken to be reached than may be, because the code could not be followed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unfollowed {
    pub file: FilePath,
    pub line: u32,
    /// What stands there, such as "a computed import".
    pub reason: Arc<str>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Dependencies {
    pub hash: Hash,
    /// Sorted, the test's own file included. Shared between tests.
    pub files: Arc<[FilePath]>,
    /// Sorted. Shared between tests.
    pub unfollowed: Arc<[Unfollowed]>,
}

impl<Id> Unit<Id> {
    /// A unit with no code of its own, so that many can share one list of uses.
    pub fn group(uses: impl IntoIterator<Item = Id>) -> Self {
        let uses = uses.into_iter().collect();
        Self {
            file: None,
            name: String::new(),
            line: 0,
            hash: None,
            uses,
            unfollowed: vec![],
            writes: vec![],
            is_link: false,
        }
    }

    /// A part of a file, such as one declaration.
    pub fn part(file: &FilePath, name: impl Into<String>, line: u32, hash: Hash) -> Self {
        Self { file: Some(file.clone()), name: name.into(), line, hash: Some(hash), ..Self::group([]) }
    }

    pub fn using(mut self, uses: impl IntoIterator<Item = Id>) -> Self {
        self.uses.extend(uses);
        self
    }

    /// Names a place that could not be followed. The caller adds the uses that make up for it.
    pub fn widened(mut self, file: &FilePath, line: u32, reason: impl Into<Arc<str>>) -> Self {
        self.unfollowed.push(Unfollowed { file: file.clone(), line, reason: reason.into() });
        self
    }
}

impl Hash {
    /// Of this hash and some text, in that order.
    pub fn and(self, text: &str) -> Self {
        Self::of(&[&self.0.to_le_bytes(), text.as_bytes()].concat())
    }

    /// Of several hashes, in their order.
    pub fn of_all(hashes: impl IntoIterator<Item = Self>) -> Self {
        Self::of(&hashes.into_iter().flat_map(|hash| hash.0.to_le_bytes()).collect::<Vec<_>>())
    }
}
