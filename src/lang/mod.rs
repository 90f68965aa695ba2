//! The languages. Each works in two steps: it outlines one blob, knowing no runner, and collects
//! tests from outlines and the runner's configuration.

pub mod checks;
mod directives;
mod exits;
mod expansion;
pub mod explicit_ids;
mod go;
mod joint;
mod js;
mod lexical;
mod memo;
mod mentions;
mod parsed;
mod php;
mod python;
mod recordings;
mod rust;
mod sources;
mod swift;
pub mod units;

use std::borrow::Cow;
use std::sync::Arc;

pub use sources::{Outlines, Sources};

use crate::model::{Detail, Diagnostic, FilePath, Graph, Place, Suite, Test, Uncollected};
use crate::snapshot::File;
use crate::syntax::{Grammar, Tree};
use crate::{limits, paths};

pub static LANGUAGES: [&dyn Language; 6] =
    [&js::JavaScript, &go::Go, &python::Python, &php::Php, &swift::Swift, &rust::Rust];

/// The index in `LANGUAGES` of the language that reads `path`.
pub fn language_of(path: &str) -> Option<usize> {
    let extension = paths::extension(path);
    LANGUAGES.iter().position(|language| language.grammar(extension).is_some())
}

pub trait Language: Sync {
    /// The grammar for a file extension, or `None` when that is not one of this language's.
    fn grammar(&self, extension: &str) -> Option<&'static Grammar>;

    /// Called once for a snapshot, and only when it has files of this language.
    fn open<'a>(&self, sources: Sources<'a>) -> Box<dyn Project + 'a>;
}

/// One language's view of one snapshot. Its methods are called from many threads.
pub trait Project: Send + Sync {
    /// Whether a runner looks for tests in this file. Asked of every file of the language.
    fn select(&self, file: &File) -> Selection;

    /// The tests of `file` as they would be at `as_path`, which differs from its own path only to
    /// read a file that was renamed out of the runner's sight. Works whatever `select` said.
    fn collect(&self, file: &File, as_path: &FilePath) -> Collected;

    /// What could not be known of the runners' configuration.
    fn diagnostics(&self) -> Vec<Diagnostic> {
        vec![]
    }

    /// The syntax of a file of this language.
    fn tree(&self, file: &File) -> Option<&Tree>;

    /// What a test of this project checks and uses, its helpers included.
    fn detail(&self, test: &Test) -> Detail;

    /// Whether other files can import `name` from `file`, where a language can tell.
    fn offers(&self, _file: &File, _name: &str) -> Option<bool> {
        None
    }

    /// The test files whose tests may be declared in, or assert through, one of `changed`.
    /// Naming too many only costs time.
    fn helper_users(&self, changed: &[FilePath]) -> Vec<FilePath>;

    /// For a manifest, all that it says of where imports lead. Its other edits change no test's assertions.
    fn wiring(&self, _path: &str) -> Option<Vec<String>> {
        None
    }

    /// What each of these tests reaches.
    fn graph(&self, tests: &[&Test]) -> Graph;

    /// The arguments that make `runner` run at least these tests of its, never none.
    fn runner_arguments(&self, runner: &str, tests: &[&Test]) -> Vec<String>;
}

#[derive(Debug, Default, Clone)]
pub struct Selection {
    /// The runner that collects the file, if any does.
    pub runner: Option<Arc<str>>,
    /// Completes "Collected: …" or "Not collected: …".
    pub reason: Cow<'static, str>,
    /// The line of configuration that decided it.
    pub config: Option<Place>,
    /// No pattern names the file: its name looks like a test's, or nothing that was read takes it.
    pub is_presumed: bool,
}

impl Selection {
    pub fn by(runner: &str, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { runner: Some(runner.into()), reason: reason.into(), config: None, is_presumed: false }
    }

    pub fn none(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { runner: None, reason: reason.into(), config: None, is_presumed: false }
    }

    pub fn presumed_if(self, is_presumed: bool) -> Self {
        Self { is_presumed, ..self }
    }

    pub fn because_of(self, config: Option<Place>) -> Self {
        Self { config, ..self }
    }
}

/// What one file declares, in the order of declaration.
#[derive(Debug, Default)]
pub struct Collected {
    pub tests: Vec<Test>,
    pub suites: Vec<Suite>,
    pub uncollected: Vec<Uncollected>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Collected {
    /// For a file that could not be read or parsed at all.
    pub fn refused(file: &FilePath, why: &str) -> Self {
        Self { diagnostics: vec![Diagnostic::error("read-error", file, None, why)], ..Self::default() }
    }

    /// For a class at `line` that inherits from one in the `broken` file.
    fn lacks_inherited(&mut self, file: &FilePath, line: u32, broken: &str) {
        let message = format!("it takes tests from {broken}, which is broken or cannot be read");
        self.diagnostics.push(Diagnostic::error("parse-error", file, Some(line), message));
    }

    /// Whether it has grown past the limit, so that collecting must stop.
    pub fn is_too_large(&self) -> bool {
        self.tests.len().max(self.suites.len()).max(self.uncollected.len()) > limits::TESTS_IN_FILE
    }

    /// For a file whose helpers, tables or classes expand past a limit. Which tests came first means nothing.
    pub fn past_limit(file: &FilePath) -> Self {
        let message = format!("it expands past the limit of {} tests for one file", limits::TESTS_IN_FILE);
        Self { diagnostics: vec![Diagnostic::error("limit", file, None, message)], ..Self::default() }
    }

    /// Starts a file's result, with an error if its syntax is broken.
    pub fn of(file: &FilePath, tree: &Tree) -> Self {
        let error = |range: &std::ops::Range<u32>| {
            Diagnostic::error("parse-error", file, Some(tree.line(range.start)), "it has a syntax error")
        };
        Self { diagnostics: tree.errors().first().map(error).into_iter().collect(), ..Self::default() }
    }
}
