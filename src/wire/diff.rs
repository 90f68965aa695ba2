//! A diff as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::inventory::{framework, one_framework};
use super::record::Record;
use super::{Hex, SCHEMA_VERSION, Tool};
use crate::model::{self, Diff, Inventory, Kind, Test};

/// What happened to the tests between two inventories.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Diff")]
pub struct Document<'a, R = Scanned<'a>> {
    #[schemars(extend("const" = SCHEMA_VERSION))]
    schema_version: u32,
    tool: Tool,
    /// The runner of every test, `mixed` when there are several, or null when there is no test.
    framework: Option<&'a str>,
    before_tool_version: String,
    after_tool_version: String,
    /// False when the inventories come from different tools or versions. Tests then match by id alone.
    hashes_comparable: bool,
    summary: Summary,
    /// Sorted by file, full name and id: of `after`, or else of `before`.
    changes: Vec<Change<'a, R>>,
    /// Tests that only one side lists, in a file that the other side could not read.
    unknown: Vec<Unknown<R>>,
    clones: BothClones,
    warnings: &'a [String],
}

impl<'a> Document<'a> {
    /// The diff of two inventories that were just scanned.
    pub fn of(diff: &'a Diff<'a>, base: &'a Inventory, head: &'a Inventory) -> Self {
        Self::new(diff, [(&Tool::THIS, framework(base)), (&Tool::THIS, framework(head))], Scanned)
    }
}

impl<'a, R> Document<'a, R> {
    /// `sides` are the tool and framework of the base and of the head.
    pub fn new<T>(diff: &'a Diff<'a, T>, sides: [(&Tool, Option<&'a str>); 2], record: impl Fn(&'a T) -> R) -> Self {
        let change = |change: &'a model::Change<'a, T>| Change {
            kinds: change.kinds().names(),
            r#match: change.pair().map(|pair| pair.evidence.by.name()),
            match_score: change.pair().and_then(|pair| pair.evidence.score),
            before: change.before().map(&record),
            after: change.after().map(&record),
            changed_fields: change.pair().map_or(&[], |pair| &pair.changed_fields),
        };
        let lost = diff.unknown.before.iter().map(|test| Unknown { before: Some(record(test)), after: None });
        let found = diff.unknown.after.iter().map(|test| Unknown { before: None, after: Some(record(test)) });
        Self {
            schema_version: SCHEMA_VERSION,
            tool: Tool::THIS,
            framework: one_framework(sides.iter().filter_map(|side| side.1)),
            before_tool_version: sides[0].0.version.to_string(),
            after_tool_version: sides[1].0.version.to_string(),
            hashes_comparable: diff.hashes_comparable,
            summary: Summary::of(diff),
            changes: diff.changes.iter().map(change).collect(),
            unknown: lost.chain(found).collect(),
            clones: BothClones { before: Clones::all(&diff.clones.before), after: Clones::all(&diff.clones.after) },
            warnings: &diff.warnings,
        }
    }
}

/// A test whose record is made only as it is written.
#[derive(JsonSchema)]
#[schemars(transparent)]
pub struct Scanned<'a>(#[schemars(with = "Record<'a>")] pub &'a Test);

impl Serialize for Scanned<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::of(self.0).serialize(serializer)
    }
}

/// The number of changes of each kind. Kinds overlap.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Summary {
    added: usize,
    removed: usize,
    moved: usize,
    renamed: usize,
    body_changed: usize,
    dependencies_changed: usize,
    newly_skipped: usize,
    re_enabled: usize,
    state_changed: usize,
    tags_changed: usize,
    metadata_changed: usize,
    /// Matched tests with any change.
    changed: usize,
    /// Matched tests with none.
    unchanged: usize,
}

impl Summary {
    fn of<T>(diff: &Diff<'_, T>) -> Self {
        Self {
            added: diff.count(Kind::Added),
            removed: diff.count(Kind::Removed),
            moved: diff.count(Kind::Moved),
            renamed: diff.count(Kind::Renamed),
            body_changed: diff.count(Kind::BodyChanged),
            dependencies_changed: diff.count(Kind::DependenciesChanged),
            newly_skipped: diff.count(Kind::NewlySkipped),
            re_enabled: diff.count(Kind::ReEnabled),
            state_changed: diff.count(Kind::StateChanged),
            tags_changed: diff.count(Kind::TagsChanged),
            metadata_changed: diff.count(Kind::MetadataChanged),
            changed: diff.changed(),
            unchanged: diff.unchanged.len(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Change<'a, R> {
    #[schemars(extend("items" = { "enum": Kind::ALL.map(Kind::name) }))]
    kinds: Vec<&'static str>,
    /// The evidence that the two records are one test. Null for an addition or a removal.
    r#match: Option<&'static str>,
    /// How alike the two tests are, from 0 to 100, where that was measured.
    match_score: Option<u8>,
    before: Option<R>,
    after: Option<R>,
    /// The keys that differ, sorted. Positions and ids are left out.
    changed_fields: &'a [std::borrow::Cow<'static, str>],
}

/// One side is null.
#[derive(Serialize, JsonSchema)]
struct Unknown<R> {
    before: Option<R>,
    after: Option<R>,
}

#[derive(Serialize, JsonSchema)]
struct BothClones {
    before: Vec<Clones>,
    after: Vec<Clones>,
}

/// Two or more tests with one body.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Clones {
    body_hash: Hex,
    test_ids: Vec<Hex>,
}

impl Clones {
    fn all(groups: &[model::Clones]) -> Vec<Self> {
        let group = |group: &model::Clones| Self {
            body_hash: Hex(group.body_hash),
            test_ids: group.test_ids.iter().copied().map(Hex).collect(),
        };
        groups.iter().map(group).collect()
    }
}
