//! Reads a saved inventory, ours or test-inventory's. Each record stays the text that it was.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::fields::{Compared, Fields, Members, Text, changed_in_json};
use super::inventory::{self, Options};
use super::{Hex, SCHEMA_VERSION, Tool};
use crate::error::{During, Error, Result};
use crate::model::{Diagnostic, Hash, Link, Listed, Sketch, State};
use crate::{files, limits};

const ADVICE: &str = "Write one with `testdelta scan --format json`, without --fields";
/// So that a long list of what are no records is refused at its start.
const RECORDS_AT_A_TIME: usize = 1 << 15;
/// How deep in a record the layout follows that of the document around it.
const LAID_OUT_DEPTH: usize = 16;

#[derive(Debug)]
pub struct SavedInventory {
    pub json: Arc<String>,
    pub tool: Tool,
    pub framework: Option<String>,
    pub repository: Option<String>,
    pub options: Option<Options>,
    pub tests: Vec<SavedTest>,
    pub uncollected: Vec<SavedTest>,
    pub links: Vec<Link>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What decides how the rest is read, and what tells why a file is no whole inventory.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Label {
    schema_version: Option<u32>,
    r#type: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an inventory")]
struct Whole<'a> {
    schema_version: u32,
    tool: Tool,
    framework: Option<String>,
    repository: Option<String>,
    options: Option<Options>,
    fields: Option<IgnoredAny>,
    #[serde(borrow)]
    tests: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    uncollected: Vec<PassedOver<'a>>,
    #[serde(default)]
    links: Vec<inventory::Link>,
    diagnostics: Vec<inventory::Diagnostic>,
}

#[derive(Deserialize)]
struct PassedOver<'a> {
    #[serde(borrow)]
    test: &'a RawValue,
}

/// A test's record as its inventory has it. These are the keys that a diff reads; all others pass through.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", expecting = "a test's record")]
#[schemars(rename = "Test")]
pub struct Keys<'a> {
    id: Hex,
    #[serde(deserialize_with = "Option::deserialize")]
    body_hash: Option<Hex>,
    relative_file_path: String,
    suite_path: Vec<String>,
    title: String,
    state: &'a str,
    line_start: u32,
    #[serde(rename = "lineEnd")]
    _line_end: u32,
    is_conditional: bool,
    #[serde(rename = "isInCondition")]
    _is_in_condition: bool,
    #[schemars(skip)]
    package: Option<String>,
    #[serde(default)]
    #[schemars(skip)]
    is_parameterized: bool,
    #[serde(default)]
    #[schemars(skip)]
    is_in_loop: bool,
    #[schemars(skip)]
    case_count: Option<u64>,
    #[serde(default)]
    #[schemars(skip)]
    has_empty_body: bool,
    #[serde(default)]
    #[schemars(skip)]
    has_trivial_body: bool,
    #[serde(default)]
    #[schemars(skip)]
    explicit_ids: Vec<String>,
    #[serde(borrow)]
    #[schemars(skip)]
    body_sketch: Option<&'a RawValue>,
    #[serde(borrow)]
    #[schemars(skip)]
    dependencies: Option<&'a RawValue>,
}

#[derive(Debug)]
pub struct SavedTest {
    json: Arc<String>,
    /// Of the record in `json`. The next two are read only for the few tests that need them.
    record: Range<usize>,
    sketch: Range<usize>,
    dependencies: Range<usize>,
    id: Hash,
    body_hash: Option<Hash>,
    file: String,
    package: Option<String>,
    suites: Vec<String>,
    title: String,
    line: u32,
    /// `None` for a state that this release does not know.
    pub state: Option<State>,
    is_conditional: bool,
    cases: Option<Option<u64>>,
    has_trivial_body: bool,
    explicit_ids: Vec<String>,
}

impl SavedInventory {
    pub fn read(path: &Path) -> Result<Self> {
        let Some(bytes) =
            files::read_up_to(path, limits::INVENTORY_BYTES).during(|| format!("read {}", path.display()))?
        else {
            return Err(Error::Invalid(format!(
                "{} is larger than the limit of {} MiB. Scan with --no-dependencies, or use `testdelta compare`",
                path.display(),
                limits::INVENTORY_BYTES >> 20
            )));
        };
        let json =
            String::from_utf8(bytes).unwrap_or_else(|other| encoding_rs::UTF_8.decode(other.as_bytes()).0.into());
        Self::parse(json, &path.display().to_string())
    }

    /// `source` names the text in an error.
    pub fn parse(json: String, source: &str) -> Result<Self> {
        Self::of(&Arc::new(json))
            .map_err(|fault| Error::Invalid(format!("{source} is not a whole version 1 inventory: {fault}. {ADVICE}")))
    }

    fn of(json: &Arc<String>) -> Result<Self, String> {
        let text = json.trim_start_matches('\u{feff}');
        let whole: Whole<'_> = serde_json::from_str(text).map_err(|error| misfit(text).unwrap_or(error.to_string()))?;
        if whole.schema_version != SCHEMA_VERSION {
            return Err(other_version(whole.schema_version));
        }
        if whole.fields.is_some() {
            return Err("its `fields` say that its tests were cut down".into());
        }
        let tests = SavedTest::all(json, "tests", &whole.tests)?;
        let mut places = FxHashMap::with_capacity_and_hasher(tests.len(), Default::default());
        for (at, test) in tests.iter().enumerate() {
            if let Some(first) = places.insert(test.id, at) {
                return Err(format!("tests[{first}] and tests[{at}] have the duplicate id {}", test.id));
            }
        }
        let uncollected: Vec<_> = whole.uncollected.iter().map(|passed_over| passed_over.test).collect();
        Ok(Self {
            json: json.clone(),
            tool: whole.tool,
            framework: whole.framework,
            repository: whole.repository,
            options: whole.options,
            tests,
            uncollected: SavedTest::all(json, "uncollected", &uncollected)?,
            links: whole.links.into_iter().map(inventory::Link::into_model).collect(),
            diagnostics: whole.diagnostics.into_iter().map(inventory::Diagnostic::into_model).collect(),
        })
    }
}

/// Why a text that did not read as an inventory is something else, when that is plain.
fn misfit(text: &str) -> Option<String> {
    if text.starts_with('[') {
        return Some("line 1 starts a list, not an object with `tests`".into());
    }
    let label: Label = serde_json::Deserializer::from_str(text).into_iter().next()?.ok()?;
    match label.schema_version {
        _ if label.r#type.is_some() => Some("line 1 starts JSON Lines".into()),
        Some(version) if version != SCHEMA_VERSION => Some(other_version(version)),
        _ => None,
    }
}

fn other_version(version: u32) -> String {
    format!("its `schemaVersion` is {version}")
}

impl SavedTest {
    fn all(json: &Arc<String>, list: &str, records: &[&RawValue]) -> Result<Vec<Self>, String> {
        let read = |some: &[&RawValue]| some.par_iter().map(|record| Self::of(json, record)).collect::<Vec<_>>();
        let placed = |(at, test): (usize, serde_json::Result<Self>)| {
            test.map_err(|error| {
                let start = within(json, Some(records[at])).start;
                let line = json[..start].matches('\n').count() + error.line();
                let message = error.to_string();
                let what = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
                format!("{what} in {list}[{at}] at line {line}")
            })
        };
        records.chunks(RECORDS_AT_A_TIME).flat_map(read).enumerate().map(placed).collect()
    }

    fn of(json: &Arc<String>, record: &RawValue) -> serde_json::Result<Self> {
        let keys: Keys<'_> = serde_json::from_str(record.get())?;
        Ok(Self {
            json: json.clone(),
            record: within(json, Some(record)),
            sketch: within(json, keys.body_sketch),
            dependencies: within(json, keys.dependencies),
            id: keys.id.0,
            body_hash: keys.body_hash.map(|hash| hash.0),
            file: keys.relative_file_path,
            package: keys.package,
            suites: keys.suite_path,
            title: keys.title,
            line: keys.line_start,
            state: State::named(keys.state),
            is_conditional: keys.is_conditional,
            cases: (keys.is_parameterized || keys.is_in_loop).then_some(keys.case_count),
            has_trivial_body: keys.has_trivial_body || keys.has_empty_body || keys.body_hash.is_none(),
            explicit_ids: keys.explicit_ids,
        })
    }

    pub fn json(&self) -> &str {
        &self.json[self.record.clone()]
    }
}

/// Where in `json` a value that was borrowed from it lies.
fn within(json: &str, value: Option<&RawValue>) -> Range<usize> {
    let Some(text) = value.map(RawValue::get) else { return 0..0 };
    let start = text.as_ptr().addr() - json.as_ptr().addr();
    start..start + text.len()
}

impl Listed for SavedTest {
    fn id(&self) -> Hash {
        self.id
    }

    fn path(&self) -> &str {
        &self.file
    }

    fn home(&self) -> &str {
        self.package.as_ref().unwrap_or(&self.file)
    }

    fn suites(&self) -> &[String] {
        &self.suites
    }

    fn title(&self) -> &str {
        &self.title
    }

    fn line(&self) -> u32 {
        self.line
    }

    fn standing(&self) -> (State, bool) {
        // An unknown state is, like this one, neither running nor skipped.
        (self.state.unwrap_or(State::NotLoaded), self.is_conditional)
    }

    fn cases(&self) -> Option<Option<u64>> {
        self.cases
    }

    fn body_hash(&self) -> Option<Hash> {
        self.body_hash
    }

    fn has_trivial_body(&self) -> bool {
        self.has_trivial_body
    }

    fn sketch(&self) -> Option<Cow<'_, Sketch>> {
        let digits: &str = serde_json::from_str(&self.json[self.sketch.clone()]).ok()?;
        let value = |at: usize| u16::from_str_radix(digits.get(at..at + 4)?, 16).ok();
        Some(Cow::Owned(Sketch((0..digits.len()).step_by(4).map(value).collect::<Option<_>>()?)))
    }

    fn explicit_ids(&self) -> &[String] {
        &self.explicit_ids
    }

    fn dependency_files(&self) -> Option<Vec<Cow<'_, str>>> {
        let files: Vec<Text<'_>> = serde_json::from_str(&self.json[self.dependencies.clone()]).ok()?;
        Some(files.into_iter().map(|file| file.0).collect())
    }
}

impl Compared for SavedTest {
    fn changed_fields(&self, other: &Self) -> Fields {
        if self.json() == other.json() { vec![] } else { changed_in_json(self.json(), other.json()) }
    }
}

/// JSON that is written with the keys, order and spelling of values that it was read with.
pub struct Verbatim<'a> {
    json: &'a str,
    /// How many levels are laid out anew.
    depth: usize,
}

impl<'a> Verbatim<'a> {
    pub fn of(test: &'a SavedTest, pretty: bool) -> Self {
        let json = test.json();
        Self { json, depth: if pretty || json.contains('\n') { LAID_OUT_DEPTH } else { 0 } }
    }
}

impl Serialize for Verbatim<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        let inner = |value: &'_ RawValue| within(self.json, Some(value));
        let inner = |value| Verbatim { json: &self.json[inner(value)], depth: self.depth - 1 };
        match self.json.as_bytes().first().filter(|_| self.depth > 0) {
            Some(b'{') => serializer.collect_map(Members::of(self.json).0.into_iter().map(|(k, v)| (k.0, inner(v)))),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(self.json).map_err(S::Error::custom)?;
                serializer.collect_seq(items.into_iter().map(inner))
            }
            _ => serde_json::from_str::<&RawValue>(self.json).map_err(S::Error::custom)?.serialize(serializer),
        }
    }
}
