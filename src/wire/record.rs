//! One test as JSON, under test-inventory's key names.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Hex, Streamed};
use crate::model::{self, FilePath, Guard, Listed, Place, Sketch, Span, State, Test, Unfollowed, without_tags};
use crate::paths;

/// A declared test. Its values include what its suites, file and configuration pass down.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Test")]
pub struct Record<'a> {
    id: Hex,
    /// Of the test's function, blind to layout. Null without a function.
    body_hash: Option<Hex>,
    /// Of all the code that the test reaches. Absent when dependencies were not computed.
    #[serde(skip_serializing_if = "Option::is_none")]
    dependency_hash: Option<Hex>,
    /// The files behind `dependencyHash`, sorted.
    #[serde(skip_serializing_if = "Option::is_none")]
    dependencies: Option<&'a [FilePath]>,
    /// It reaches code that could not be followed, so more is taken to be reached than may be.
    #[serde(skip_serializing_if = "Option::is_none")]
    has_unfollowed_dependencies: Option<bool>,
    /// Those places, each as `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    unfollowed_dependencies: Option<Streamed<'a, Unfollowed, String>>,
    /// Of the nearest suite.
    suite_id: Option<Hex>,
    /// Of the test around a subtest.
    parent_test_id: Option<Hex>,
    #[serde(flatten)]
    name: Name<'a>,
    #[serde(flatten)]
    location: Location<'a>,
    /// Where a helper or base class declares the test. The location is then that of its use.
    declared_at: Option<Position<'a>>,
    /// What the test belongs to, where that is not its file: in Go, the package's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    package: Option<&'a str>,
    /// The runner that collects the test.
    framework: &'a str,
    #[serde(flatten)]
    facts: Facts<'a>,
    state_line: Option<u32>,
    /// The body is so plain that sharing it says nothing about identity.
    has_trivial_body: bool,
    /// A summary of the body, from which the likeness of two bodies is estimated.
    #[schemars(with = "Option<String>")]
    body_sketch: Option<SketchText<'a>>,
}

impl<'a> Record<'a> {
    /// Without the long lists that `fields` does not name, which would be written only to be cut.
    pub fn for_fields(mut self, fields: &[String]) -> Self {
        let is_unwanted = |key: &str| !fields.iter().any(|field| field == key);
        self.dependencies.take_if(|_| is_unwanted("dependencies"));
        self.unfollowed_dependencies.take_if(|_| is_unwanted("unfollowedDependencies"));
        self
    }

    pub fn of(test: &'a Test) -> Self {
        let unfollowed = test.dependencies.as_ref().map(|reached| &*reached.unfollowed);
        Self {
            id: Hex(test.id),
            body_hash: test.body_hash().map(Hex),
            dependency_hash: test.dependencies.as_ref().map(|reached| Hex(reached.hash)),
            dependencies: test.dependencies.as_ref().map(|reached| &*reached.files),
            has_unfollowed_dependencies: unfollowed.map(|places| !places.is_empty()),
            unfollowed_dependencies: unfollowed.map(|places| Streamed(places, |at| format!("{}:{}", at.file, at.line))),
            suite_id: test.suite_id.map(Hex),
            parent_test_id: test.parent_id.map(Hex),
            name: Name::of(test),
            location: Location::of(&test.file, test.span),
            declared_at: test.declared_at.as_ref().map(Position::of),
            package: test.package.as_deref(),
            framework: &test.runner,
            facts: Facts::of(test),
            state_line: test.deciding_guard().map(|guard| guard.place.line),
            has_trivial_body: test.has_trivial_body(),
            body_sketch: test.body.as_ref().map(|body| SketchText(&body.sketch)),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Name<'a> {
    /// Titled suites, outermost first, then parent tests.
    suite_path: &'a [String],
    /// A part known only at run time is written `${source}`.
    title: &'a str,
    title_without_tags: Cow<'a, str>,
    /// `suitePath` and `title`, joined by ` > `.
    full_name: String,
}

impl<'a> Name<'a> {
    fn of(test: &'a Test) -> Self {
        Self {
            suite_path: &test.suite_path,
            title: &test.title,
            title_without_tags: plain_title(&test.title, test.has_tags_in_titles),
            full_name: test.full_name(),
        }
    }
}

pub(super) fn plain_title(title: &str, has_tags: bool) -> Cow<'_, str> {
    if has_tags { without_tags(title).into() } else { title.into() }
}

/// Lines and columns count from 1, columns in UTF-16 units; `columnEnd` is one past the end.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Location<'a> {
    /// From the repository root, with `/` between its parts.
    relative_file_path: &'a str,
    file_name: &'a str,
    line_start: u32,
    line_end: u32,
    column_start: u32,
    column_end: u32,
}

impl<'a> Location<'a> {
    pub(super) fn of(file: &'a str, Span { line_start, line_end, column_start, column_end }: Span) -> Self {
        let file_name = paths::file_name(file);
        Self { relative_file_path: file, file_name, line_start, line_end, column_start, column_end }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Position<'a> {
    relative_file_path: &'a str,
    line_start: u32,
    column_start: u32,
}

impl<'a> Position<'a> {
    pub fn of(place: &'a Place) -> Self {
        Self { relative_file_path: &place.file, line_start: place.line, column_start: place.column }
    }
}

/// The keys that are compared, beside a test's name and hashes. Making and comparing these allocates next to nothing.
#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Facts<'a> {
    has_dynamic_title: bool,
    is_type_test: bool,
    #[schemars(extend("enum" = State::ALL.map(State::name)))]
    state: &'static str,
    is_active: bool,
    #[serde(flatten)]
    guard: GuardFacts<'a>,
    is_not_loaded: bool,
    /// Focused, itself or by a suite.
    is_only: bool,
    /// Where the state was written: `test`, `suite`, `file` or `config`.
    state_source: Option<&'static str>,
    tags: &'a [String],
    annotations: Vec<Annotation<'a>>,
    /// In milliseconds.
    timeout: Option<u64>,
    timeout_source: Option<&'static str>,
    retries: Option<u64>,
    retries_source: Option<&'static str>,
    /// Assertions written in the body itself. Absent where they are not counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    expect_count: Option<u32>,
    has_empty_body: bool,
    steps: Vec<Step<'a>>,
    is_parameterized: bool,
    /// The product of all enclosing tables and loops, when each can be counted.
    case_count: Option<u64>,
    /// Which case this record is, under `--expand-cases`.
    case_index: Option<u64>,
    is_in_loop: bool,
    /// Declared only under a condition, such as an `if` or a build constraint.
    is_in_condition: bool,
    is_in_function: bool,
    /// Ids that the author gave: `tiden:42`, or the NAME of a `testdelta:id NAME` comment.
    explicit_ids: &'a [String],
}

impl<'a> Facts<'a> {
    pub(super) fn of(test: &'a Test) -> Self {
        let (guard, state) = (test.deciding_guard(), test.state());
        Self {
            has_dynamic_title: test.has_dynamic_title,
            is_type_test: test.is_type_test,
            state: state.name(),
            is_active: state == State::Active,
            guard: GuardFacts::of(guard),
            is_not_loaded: state == State::NotLoaded,
            is_only: test.focus.is_some(),
            state_source: guard.map(|guard| guard.origin.name()),
            tags: &test.tags,
            annotations: test.annotations.iter().map(Annotation::of).collect(),
            timeout: test.timeout.map(|setting| setting.value),
            timeout_source: test.timeout.map(|setting| setting.origin.name()),
            retries: test.retries.map(|setting| setting.value),
            retries_source: test.retries.map(|setting| setting.origin.name()),
            expect_count: test.expect_count,
            has_empty_body: test.has_empty_body,
            steps: test.steps.iter().map(Step::of).collect(),
            is_parameterized: test.cases.is_parameterized,
            case_count: test.cases.count,
            case_index: test.cases.index,
            is_in_loop: test.cases.is_in_loop,
            is_in_condition: test.declared_if.is_some(),
            is_in_function: test.is_in_function,
            explicit_ids: &test.explicit_ids,
        }
    }
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct GuardFacts<'a> {
    is_skipped: bool,
    is_fixme: bool,
    is_todo: bool,
    is_expected_to_fail: bool,
    /// The state holds only under `condition`.
    is_conditional: bool,
    condition: Option<&'a str>,
    reason: Option<&'a str>,
}

impl<'a> GuardFacts<'a> {
    pub(super) fn of(guard: Option<&'a Guard>) -> Self {
        let is = |state| guard.is_some_and(|guard| guard.state == state);
        let condition = guard.and_then(|guard| guard.condition.as_ref()).map(|condition| condition.text.as_str());
        Self {
            is_skipped: is(State::Skip),
            is_fixme: is(State::Fixme),
            is_todo: is(State::Todo),
            is_expected_to_fail: is(State::ExpectedToFail),
            is_conditional: condition.is_some(),
            condition,
            reason: guard.and_then(|guard| guard.reason.as_deref()),
        }
    }
}

/// A line number, which is never a difference between two tests.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Line(u32);

impl PartialEq for Line {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Annotation<'a> {
    r#type: &'a str,
    description: Option<&'a str>,
    line_start: Line,
}

impl<'a> Annotation<'a> {
    fn of(model::Annotation { kind, description, line }: &'a model::Annotation) -> Self {
        Self { r#type: kind, description: description.as_deref(), line_start: Line(*line) }
    }
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Step<'a> {
    title: &'a str,
    line_start: Line,
    depth: u32,
    is_skipped: bool,
}

impl<'a> Step<'a> {
    fn of(step: &'a model::Step) -> Self {
        Self { title: &step.title, line_start: Line(step.line), depth: step.depth, is_skipped: step.is_skipped }
    }
}

/// A sketch as four hex digits for each of its values.
pub(super) struct SketchText<'a>(&'a Sketch);

impl Serialize for SketchText<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digits = |value: &u16| [12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(value >> shift & 15)]);
        let text: Vec<[u8; 4]> = self.0.0.iter().map(digits).collect();
        serializer.serialize_str(&String::from_utf8_lossy(text.as_flattened()))
    }
}
