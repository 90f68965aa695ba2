//! The tests that a change can reach, and why.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Diagnostic, FilePath, Test, Unfollowed};

#[derive(Debug, Default)]
pub struct Affected {
    pub tests: Vec<AffectedTest>,
    /// How many tests of the head were considered.
    pub total: usize,
    /// Where the selected tests reach code that could not be followed. Sorted.
    pub unfollowed: Vec<Unfollowed>,
    /// The errors in changed test files, whose tests may be missing here.
    pub unreadable: Vec<Diagnostic>,
    /// For each runner of the head, when asked for. Empty for a runner with no affected test.
    pub arguments: BTreeMap<Arc<str>, Vec<String>>,
}

#[derive(Debug)]
pub struct AffectedTest {
    pub test: Test,
    pub cause: Cause,
    pub chain: Option<Chain>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The base has no test of this name in this file.
    Added,
    Edited,
    ReachesChange,
    /// Only its file is affected.
    SharesFile,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Edited => "edited",
            Self::ReachesChange => "reachesChange",
            Self::SharesFile => "sharesFile",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chain {
    pub hops: Vec<Hop>,
    /// It ends in code that the test no longer reaches, so its lines are the base's.
    pub is_in_base: bool,
}

/// One step of a chain.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hop {
    pub file: FilePath,
    pub line: u32,
    /// Empty for a whole file.
    pub name: String,
}
