//! What a scan is asked to do.

use std::collections::BTreeSet;

use super::FilePath;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScanOptions {
    /// Compute each test's dependencies and their hash.
    pub dependencies: bool,
    /// List each row of a literal table or loop as a test of its own.
    pub expand_cases: bool,
    /// When not empty, exactly the files that match are read as test files.
    pub globs: Vec<String>,
    /// Leave out every test file but these.
    pub only_files: Option<BTreeSet<FilePath>>,
    pub discovery: Discovery,
}

impl Default for ScanOptions {
    fn default() -> Self {
        Self {
            dependencies: true,
            expand_cases: false,
            globs: vec![],
            only_files: None,
            discovery: Discovery::default(),
        }
    }
}

/// What a project says of its tests that cannot be read from its runner's configuration.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Discovery {
    /// Globs of test files, beside those that the runners collect.
    pub include: Vec<String>,
    /// Globs of files that never hold tests.
    pub ignore: Vec<String>,
    /// Functions that declare a test, as `it` does.
    pub test_functions: Vec<String>,
    /// Functions that declare a suite, as `describe` does.
    pub suite_functions: Vec<String>,
    /// Functions that count as an assertion.
    pub assertion_functions: Vec<String>,
}

/// Where a project keeps its policy.
pub const POLICY_PATH: &str = ".testdelta/config.toml";
