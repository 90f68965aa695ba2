//! A declared test, with everything that its suites, file and configuration pass down.

use std::fmt;
use std::sync::Arc;

use super::{Condition, Dependencies, Sketch};

/// A path from the repository root, with `/` between its parts.
pub type FilePath = Arc<str>;

/// The first 64 bits of a SHA-256 digest, shown as 16 hex digits.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash(pub u64);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        use sha2::Digest;
        let digest = sha2::Sha256::digest(bytes);
        Self(u64::from_be_bytes(std::array::from_fn(|i| digest[i])))
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Lines and columns count from 1, columns in UTF-16 units; `column_end` is one past the end.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub line_start: u32,
    pub line_end: u32,
    pub column_start: u32,
    pub column_end: u32,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FilePath,
    pub line: u32,
    pub column: u32,
}

impl Place {
    /// The start of a line.
    pub fn line(file: &FilePath, line: u32) -> Self {
        Self { file: file.clone(), line, column: 1 }
    }
}

/// Whether a test runs.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    /// It runs.
    #[default]
    Active,
    /// It is skipped, always or under a condition.
    Skip,
    /// It is skipped until it is mended.
    Fixme,
    /// It is not written yet.
    Todo,
    /// It runs, and passes only by failing.
    ExpectedToFail,
    /// The runner does not load it, or its saved state is not one of these.
    NotLoaded,
}

impl State {
    pub(crate) const ALL: [Self; 6] =
        [Self::Active, Self::Skip, Self::Fixme, Self::Todo, Self::ExpectedToFail, Self::NotLoaded];

    /// As JSON has it: `expectedToFail`.
    pub fn name(self) -> &'static str {
        ["active", "skip", "fixme", "todo", "expectedToFail", "notLoaded"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.name() == name)
    }

    pub(crate) fn is_off(self) -> bool {
        matches!(self, Self::Skip | Self::Fixme | Self::Todo)
    }
}

/// Where an inherited value was written.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    #[default]
    Test,
    Suite,
    File,
    Config,
}

impl Origin {
    pub fn name(self) -> &'static str {
        ["test", "suite", "file", "config"][self as usize]
    }
}

/// One thing that skips a test or expects it to fail.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Guard {
    pub state: State,
    /// `None` when it always applies.
    pub condition: Option<Condition>,
    pub reason: Option<String>,
    pub origin: Origin,
    pub place: Place,
}

impl Guard {
    /// One that is written on the test itself, always applies and gives no reason.
    pub fn new(state: State, place: Place) -> Self {
        Self { state, condition: None, reason: None, origin: Origin::Test, place }
    }

    pub fn applies(&self) -> Condition {
        self.condition.clone().unwrap_or_else(|| Condition::constant(true))
    }

    /// This guard where `condition` holds too, or `None` when it can then never apply.
    pub fn only_if(self, condition: Condition) -> Option<Self> {
        let condition = condition.and(self.applies());
        (!condition.is_never()).then(|| Self { condition: condition.unless_always(), ..self })
    }

    /// The guard that decides the state: an unconditional skip, then an unconditional expected
    /// failure, then the nearest conditional skip, then the nearest conditional failure.
    pub fn deciding(guards: &[Self]) -> Option<&Self> {
        guards.iter().max_by_key(|guard| (guard.condition.is_none(), guard.state != State::ExpectedToFail))
    }
}

/// The marker that makes the runner pass over other tests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Focus {
    pub place: Place,
    pub silences: Silences,
}

/// How far a focus marker reaches, which depends on the runner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Silences {
    File,
    Run,
}

/// A timeout in milliseconds or a number of retries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Setting {
    pub value: u64,
    pub origin: Origin,
}

/// What is known of a test's function, blind to layout.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Body {
    pub hash: Hash,
    pub sketch: Sketch,
    /// So plain (empty, `expect(true).toBe(true)`) that sharing it says nothing about identity.
    pub is_trivial: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Annotation {
    pub kind: String,
    pub description: Option<String>,
    pub line: u32,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Step {
    pub title: String,
    pub line: u32,
    pub depth: u32,
    pub is_skipped: bool,
}

/// The tables and loops that one declaration stands for.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Cases {
    pub is_parameterized: bool,
    pub is_in_loop: bool,
    /// The product of all enclosing tables and loops, when each can be counted.
    pub count: Option<u64>,
    /// Which case this record is, when cases are expanded.
    pub index: Option<u64>,
    /// The literal tables and lists, outermost first.
    pub tables: Vec<Arc<Table>>,
    /// The guards that apply to one row only, each with its row.
    pub row_guards: Vec<(String, Guard)>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Table {
    pub place: Place,
    /// Each row as `Node::print` writes it.
    pub rows: Vec<String>,
}

/// A syntax node, by which a language finds a test's code again within one scan.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct Handle {
    pub file: FilePath,
    pub node: u32,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Test {
    /// Set by the scan, never by a language.
    pub id: Hash,
    /// Of the nearest suite and, for a subtest, of its parent. Set by the scan too.
    pub suite_id: Option<Hash>,
    pub parent_id: Option<Hash>,
    pub runner: Arc<str>,
    /// The file through which the runner collects the test.
    pub file: FilePath,
    /// What the test belongs to, where that is not its file: in Go, the package's folder.
    pub package: Option<FilePath>,
    /// Titled suites, outermost first, then parent tests.
    pub suite_path: Vec<String>,
    /// How many of the last entries of `suite_path` are tests.
    pub parent_tests: usize,
    pub title: String,
    pub has_dynamic_title: bool,
    /// Words like `@smoke` in titles are tags, and no part of the id.
    pub has_tags_in_titles: bool,
    /// In `file`: the declaration, or the call or class that brings it in from `declared_at`.
    pub span: Span,
    pub declared_at: Option<Place>,
    pub body: Option<Body>,
    pub has_empty_body: bool,
    /// Outermost first.
    pub guards: Vec<Guard>,
    /// Set when the test is only declared under a condition, such as an `if` or a build constraint.
    pub declared_if: Option<Condition>,
    pub focus: Option<Focus>,
    pub tags: Vec<String>,
    pub annotations: Vec<Annotation>,
    pub steps: Vec<Step>,
    pub timeout: Option<Setting>,
    pub retries: Option<Setting>,
    /// Assertions written in the body itself; `None` where that is not counted.
    pub expect_count: Option<u32>,
    pub is_type_test: bool,
    pub is_in_function: bool,
    pub cases: Cases,
    /// Ids that the author gave: `tiden:42`, or the NAME of a `testdelta:id NAME` comment.
    pub explicit_ids: Vec<String>,
    pub dependencies: Option<Dependencies>,
    /// The declaration as a whole.
    pub declaration: Handle,
    /// The test's function, where there is one to read.
    pub function: Option<Handle>,
}

impl Test {
    pub fn deciding_guard(&self) -> Option<&Guard> {
        Guard::deciding(&self.guards)
    }

    pub fn state(&self) -> State {
        self.deciding_guard().map_or(State::Active, |guard| guard.state)
    }

    pub fn is_conditional(&self) -> bool {
        self.deciding_guard().is_some_and(|guard| guard.condition.is_some())
    }

    /// The file, or in Go the package.
    pub fn container(&self) -> &FilePath {
        self.package.as_ref().unwrap_or(&self.file)
    }

    /// Suites and title, without the file.
    pub fn full_name(&self) -> String {
        let mut name = String::new();
        for suite in &self.suite_path {
            name.push_str(suite);
            name.push_str(" > ");
        }
        name + &self.title
    }

    /// The same, as a report writes it.
    pub fn shown_name(&self) -> String {
        super::shown_name(&[&self.suite_path[..], std::slice::from_ref(&self.title)].concat())
    }

    pub fn place(&self) -> Place {
        Place { file: self.file.clone(), line: self.span.line_start, column: self.span.column_start }
    }
}

/// A titled group of tests: a `describe`, a class or an inline module.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Suite {
    /// Set by the scan, never by a language.
    pub id: Hash,
    pub parent_id: Option<Hash>,
    pub file: FilePath,
    /// Outermost first, its own title last.
    pub path: Vec<String>,
    pub has_tags_in_titles: bool,
    pub span: Span,
    /// Only what is written on the suite itself.
    pub guards: Vec<Guard>,
    pub is_only: bool,
    pub tags: Vec<String>,
}

/// A title with each `@tag` taken out and its white space collapsed.
pub fn without_tags(title: &str) -> String {
    let words = title.split_whitespace().map(|word| match word.find('@') {
        Some(at) if at + 1 < word.len() => &word[..at],
        _ => word,
    });
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
