//! An inventory as JSON.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fields::{Fields, changed_in_json};
use super::record::{GuardFacts, Location, Position, Record, plain_title};
use super::{Hex, SCHEMA_VERSION, Streamed, Tool};
use crate::model::{self, Inventory, State, Test};
use crate::paths;

/// The tests of one revision of a repository.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Inventory")]
pub struct Document<'a, Tests = Streamed<'a, Test, Record<'a>>> {
    #[serde(flatten)]
    pub heading: Heading<'a>,
    pub summary: Summary<'a>,
    pub files: Vec<File<'a>>,
    pub suites: Streamed<'a, model::Suite, Suite<'a>>,
    pub tests: Tests,
    /// Declarations that read like tests but that the runner passes over.
    pub uncollected: Streamed<'a, model::Uncollected, Uncollected<'a>>,
    pub links: Vec<Link>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Document<'a> {
    pub fn of(inventory: &'a Inventory) -> Self {
        Self::listing(inventory, Streamed(&inventory.tests, Record::of))
    }
}

impl<'a, Tests> Document<'a, Tests> {
    /// With `tests` in place of the whole records.
    pub fn listing(inventory: &'a Inventory, tests: Tests) -> Self {
        Self {
            heading: Heading {
                schema_version: SCHEMA_VERSION,
                tool: Tool::THIS,
                framework: framework(inventory),
                repository: inventory.repository.as_deref(),
                options: Options::of(&inventory.options),
                fields: &[],
            },
            summary: Summary::of(inventory),
            files: File::all(inventory),
            suites: Streamed(&inventory.suites, Suite::of),
            tests,
            uncollected: Streamed(&inventory.uncollected, Uncollected::of),
            links: inventory.links.iter().map(Link::of).collect(),
            diagnostics: inventory.diagnostics.iter().map(Diagnostic::of).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Heading<'a> {
    #[schemars(extend("const" = SCHEMA_VERSION))]
    schema_version: u32,
    tool: Tool,
    /// The runner of every test, `mixed` when there are several, or null when there is no test.
    framework: Option<&'a str>,
    /// Like `github.com/acme/shop`.
    repository: Option<&'a str>,
    pub(super) options: Options,
    /// The only keys that each test has, after `--fields`. Such a file is no whole inventory.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(super) fields: &'a [String],
}

pub const MIXED: &str = "mixed";

pub fn framework(inventory: &Inventory) -> Option<&str> {
    one_framework(inventory.tests.iter().map(|test| &*test.runner))
}

pub fn one_framework<'a>(runners: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    runners.into_iter().filter(|runner| !runner.is_empty()).reduce(|a, b| if a == b { a } else { MIXED })
}

/// What the scan was asked to do.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    dependencies: bool,
    expand_cases: bool,
    globs: Vec<String>,
    include: Vec<String>,
    ignore: Vec<String>,
    test_functions: Vec<String>,
    suite_functions: Vec<String>,
    assertion_functions: Vec<String>,
    /// The filters that the tests passed, as flags.
    pub(super) filters: Vec<String>,
}

impl Options {
    fn of(options: &model::ScanOptions) -> Self {
        let discovery = options.discovery.clone();
        Self {
            dependencies: options.dependencies,
            expand_cases: options.expand_cases,
            globs: options.globs.clone(),
            include: discovery.include,
            ignore: discovery.ignore,
            test_functions: discovery.test_functions,
            suite_functions: discovery.suite_functions,
            assertion_functions: discovery.assertion_functions,
            filters: vec![],
        }
    }

    /// The keys in which two sets of options differ.
    pub fn differences(&self, other: &Self) -> Fields {
        let [ours, theirs] = [self, other].map(|options| serde_json::to_string(options).unwrap_or_default());
        changed_in_json(&ours, &theirs)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary<'a> {
    file_count: usize,
    suite_count: usize,
    test_count: usize,
    active_count: usize,
    skip_count: usize,
    fixme_count: usize,
    todo_count: usize,
    expected_to_fail_count: usize,
    not_loaded_count: usize,
    only_count: usize,
    conditional_count: usize,
    parameterized_count: usize,
    in_loop_count: usize,
    in_condition_count: usize,
    in_function_count: usize,
    type_test_count: usize,
    diagnostic_count: usize,
    /// The number of tests with each tag.
    tag_counts: BTreeMap<&'a str, usize>,
    /// The number of tests with each type of annotation.
    annotation_counts: BTreeMap<&'a str, usize>,
}

impl<'a> Summary<'a> {
    fn of(inventory: &'a Inventory) -> Self {
        let count = |holds: fn(&Test) -> bool| inventory.tests.iter().filter(|test| holds(test)).count();
        let in_state = |state| inventory.tests.iter().filter(|test| test.state() == state).count();
        let tally = |names: fn(&'a Test) -> Vec<&'a str>| {
            let mut counts = BTreeMap::new();
            for mut names in inventory.tests.iter().map(names) {
                names.sort_unstable();
                names.dedup();
                names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
            }
            counts
        };
        Self {
            file_count: inventory.files.len(),
            suite_count: inventory.suites.len(),
            test_count: inventory.tests.len(),
            active_count: in_state(State::Active),
            skip_count: in_state(State::Skip),
            fixme_count: in_state(State::Fixme),
            todo_count: in_state(State::Todo),
            expected_to_fail_count: in_state(State::ExpectedToFail),
            not_loaded_count: in_state(State::NotLoaded),
            only_count: count(|test| test.focus.is_some()),
            conditional_count: count(Test::is_conditional),
            parameterized_count: count(|test| test.cases.is_parameterized),
            in_loop_count: count(|test| test.cases.is_in_loop),
            in_condition_count: count(|test| test.declared_if.is_some()),
            in_function_count: count(|test| test.is_in_function),
            type_test_count: count(|test| test.is_type_test),
            diagnostic_count: inventory.diagnostics.len(),
            tag_counts: tally(|test| test.tags.iter().map(String::as_str).collect()),
            annotation_counts: tally(|test| test.annotations.iter().map(|note| note.kind.as_str()).collect()),
        }
    }
}

/// A test file, whether or not it could be read.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct File<'a> {
    relative_file_path: &'a str,
    file_name: &'a str,
    framework: &'a str,
    /// The runner's configuration that collects it.
    config: Option<&'a str>,
    suite_count: usize,
    test_count: usize,
}

impl<'a> File<'a> {
    fn all(inventory: &'a Inventory) -> Vec<Self> {
        let mut counts = FxHashMap::<&str, (usize, usize)>::default();
        inventory.suites.iter().for_each(|suite| counts.entry(&suite.file).or_default().0 += 1);
        inventory.tests.iter().for_each(|test| counts.entry(&test.file).or_default().1 += 1);
        let file = |file: &'a model::TestFile| {
            let (suite_count, test_count) = counts.get(&*file.path).copied().unwrap_or_default();
            Self {
                relative_file_path: &file.path,
                file_name: paths::file_name(&file.path),
                framework: &file.runner,
                config: file.config.as_deref(),
                suite_count,
                test_count,
            }
        };
        inventory.files.iter().map(file).collect()
    }
}

/// A `describe`, class or inline module, with only what is written on it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Suite<'a> {
    id: Hex,
    /// Of the suite around it.
    parent_id: Option<Hex>,
    #[serde(flatten)]
    location: Location<'a>,
    title: &'a str,
    title_without_tags: std::borrow::Cow<'a, str>,
    /// Outermost first, its own title last.
    path: &'a [String],
    #[serde(flatten)]
    guard: GuardFacts<'a>,
    is_only: bool,
    tags: &'a [String],
}

impl<'a> Suite<'a> {
    fn of(suite: &'a model::Suite) -> Self {
        let title = suite.path.last().map_or("", String::as_str);
        Self {
            id: Hex(suite.id),
            parent_id: suite.parent_id.map(Hex),
            location: Location::of(&suite.file, suite.span),
            title,
            title_without_tags: plain_title(title, suite.has_tags_in_titles),
            path: &suite.path,
            guard: GuardFacts::of(model::Guard::deciding(&suite.guards)),
            is_only: suite.is_only,
            tags: &suite.tags,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Uncollected<'a> {
    /// Why the runner passes over it.
    reason: &'a str,
    /// The line to blame, where that is not the test's own.
    cause: Option<Position<'a>>,
    test: Record<'a>,
}

impl<'a> Uncollected<'a> {
    fn of(model::Uncollected { test, reason, cause }: &'a model::Uncollected) -> Self {
        Self { reason, cause: cause.as_ref().map(Position::of), test: Record::of(test) }
    }
}

/// Two names that are one test or, once unlinked, are not.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    id: String,
    from: String,
    into: String,
    reason: String,
    is_unlinked: bool,
}

impl Link {
    pub fn of(link: &model::Link) -> Self {
        let model::Link { from, into, reason, is_unlinked } = link.clone();
        Self { id: link.id(), from, into, reason, is_unlinked }
    }

    pub(super) fn into_model(self) -> model::Link {
        model::Link { from: self.from, into: self.into, reason: self.reason, is_unlinked: self.is_unlinked }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    code: String,
    level: Level,
    message: String,
    relative_file_path: String,
    line_start: Option<u32>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Level {
    /// Tests of the file may be missing.
    Error,
    /// A value is missing or rough.
    Warning,
}

impl Diagnostic {
    pub fn of(diagnostic: &model::Diagnostic) -> Self {
        let model::Diagnostic { file, line, code, is_error, message } = diagnostic.clone();
        let level = if is_error { Level::Error } else { Level::Warning };
        Self { code, level, message, relative_file_path: file.to_string(), line_start: line }
    }

    pub(super) fn into_model(self) -> model::Diagnostic {
        let Self { code, level, message, relative_file_path, line_start: line } = self;
        model::Diagnostic { file: relative_file_path.into(), line, code, is_error: level == Level::Error, message }
    }
}
