//! What code reaches what: the input and the result of dependency hashing.

use std::sync::Arc;

use super::{FilePath, Hash};

#[derive(Debug, Default, Clone)]
pub struct Graph {
    pub units: Vec<Unit>,
    /// For each test that was asked about, in order, the unit that stands for it.
    pub roots: Vec<u32>,
}

/// A piece of code that is reached as a whole: a declaration, a file or a package.
#[derive(Debug, Default, Clone)]
pub struct Unit {
    /// `None` for a unit that only groups others.
    pub file: Option<FilePath>,
    /// With `file`, finds the same unit in another revision. Empty for a whole file.
    pub name: String,
    pub line: u32,
    /// Of its own code, blind to layout.
    pub hash: Hash,
    pub uses: Vec<u32>,
    /// Why `uses` had to be widened.
    pub unfollowed: Option<String>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Dependencies {
    pub hash: Hash,
    /// Sorted, the test's own file included. Shared between tests.
    pub files: Arc<[FilePath]>,
}
