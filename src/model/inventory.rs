//! Everything that one scan found.

use std::sync::Arc;

use super::{FilePath, Link, Place, ScanOptions, Suite, Test};

#[derive(Debug, Default, Clone)]
pub struct Inventory {
    pub options: ScanOptions,
    /// Like `github.com/acme/shop`.
    pub repository: Option<String>,
    pub links: Vec<Link>,
    /// Sorted by path; unreadable test files too.
    pub files: Vec<TestFile>,
    pub suites: Vec<Suite>,
    /// By file, then in the order of declaration.
    pub tests: Vec<Test>,
    /// Declarations in collected files that the runner passes over.
    pub uncollected: Vec<Uncollected>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct TestFile {
    pub path: FilePath,
    pub runner: Arc<str>,
    pub config: Option<FilePath>,
}

/// Something that reads like a test but that the runner does not find.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Uncollected {
    pub test: Test,
    /// Fixed text that completes "Not collected: …".
    pub reason: String,
    /// The line to blame, where that is not the test's own.
    pub cause: Option<Place>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub file: FilePath,
    pub line: Option<u32>,
    /// `parse-error`, `read-error`, `unknown-config` and the like.
    pub code: String,
    /// Tests of `file` may be missing, so their absence proves nothing.
    pub is_error: bool,
    pub message: String,
}

impl Diagnostic {
    pub fn error(code: &str, file: &FilePath, line: Option<u32>, message: impl Into<String>) -> Self {
        Self { file: file.clone(), line, code: code.to_owned(), is_error: true, message: message.into() }
    }

    pub fn warning(code: &str, file: &FilePath, line: Option<u32>, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(code, file, line, message) }
    }
}
