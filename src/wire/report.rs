//! The report as it passes between the Action's two halves: small, typed, and never trusted.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::limits;
use crate::model::{self, Hash};

const MAX_FINDINGS: usize = 600;
const MAX_CAVEATS: usize = 20;
/// Of one list, and of all lists together.
const MAX_ENTRIES: usize = 200;
const MAX_ENTRIES_IN_ALL: usize = 1_000;
const MAX_PHRASES: usize = 40;
/// One more than is ever shown, so that a text that was cut still ends in an ellipsis.
const MAX_CHARS: usize = 301;
const MAX_PATH_CHARS: usize = 1_024;

/// What a pull-request comment is rendered from. Lists may be cut; counts are always true.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "testdelta report")]
pub struct ReportFile {
    #[schemars(range(min = 1, max = 1))]
    schema_version: u32,
    /// Only chooses among the pull requests that GitHub confirms.
    pub pull_request: Option<u64>,
    #[schemars(length(max = MAX_CHARS))]
    accepted_by: Option<String>,
    base: Version,
    head: Version,
    /// The head's tests, when all were counted.
    total: Option<u32>,
    errors: u32,
    warnings: u32,
    notes: u32,
    #[schemars(length(max = MAX_FINDINGS))]
    findings: Vec<Finding>,
    #[schemars(length(max = 7))]
    changes: Vec<Changes>,
    #[schemars(length(max = MAX_CAVEATS))]
    caveats: Vec<Message>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Version {
    #[schemars(regex(pattern = "^([0-9a-f]{40}|[0-9a-f]{64})$"))]
    commit: Option<String>,
    label: Message,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Finding {
    #[schemars(regex(pattern = "^[a-z-]{1,40}$"))]
    rule: String,
    #[serde(with = "Level")]
    level: model::Level,
    #[schemars(length(max = MAX_CHARS))]
    name: String,
    location: Location,
    message: Message,
    tests: Listing,
    added: Listing,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Changes {
    #[serde(with = "Topic")]
    topic: model::Topic,
    tests: Listing,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Listing {
    count: u32,
    #[schemars(length(max = MAX_ENTRIES))]
    entries: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Entry {
    #[schemars(length(max = MAX_CHARS))]
    name: String,
    location: Location,
    remark: Message,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Location {
    #[schemars(length(max = MAX_PATH_CHARS))]
    file: String,
    line: u32,
    #[serde(with = "Revision")]
    revision: model::Revision,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Message(#[schemars(length(max = MAX_PHRASES))] Vec<Phrase>);

/// Plain text, never Markdown. `code` is what the project's authors wrote.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Phrase {
    Text(#[schemars(length(max = MAX_CHARS))] String),
    Code(#[schemars(length(max = MAX_CHARS))] String),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "model::Level", rename_all = "camelCase")]
enum Level {
    Note,
    Warning,
    Error,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "model::Revision", rename_all = "camelCase")]
pub(super) enum Revision {
    Base,
    Head,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "model::Topic", rename_all = "camelCase")]
enum Topic {
    Added,
    Removed,
    ReEnabled,
    Edited,
    Renamed,
    Moved,
    Reached,
}

impl ReportFile {
    pub fn new(report: &model::Report, pull_request: Option<u64>) -> Self {
        let mut room = MAX_ENTRIES_IN_ALL;
        let findings = report.findings.iter().take(MAX_FINDINGS).map(|each| Finding::new(each, &mut room)).collect();
        let changes =
            report.changes.iter().map(|(topic, all)| Changes { topic: *topic, tests: Listing::new(all, &mut room) });
        let version =
            |version: &model::Version| Version { commit: version.commit.clone(), label: (&version.label).into() };
        Self {
            schema_version: 1,
            pull_request,
            accepted_by: report.accepted_by.clone(),
            base: version(&report.base),
            head: version(&report.head),
            total: report.total.map(|total| total as u32),
            errors: report.tally.errors as u32,
            warnings: report.tally.warnings as u32,
            notes: report.tally.notes as u32,
            findings,
            changes: changes.collect(),
            caveats: report.caveats.iter().take(MAX_CAVEATS).map(Message::from).collect(),
        }
    }

    /// Reads bytes that anyone may have written, and holds them to the schema.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let invalid = |why: String| Error::Invalid(format!("the report does not fit schema/report-v1.json: {why}"));
        // In memory each takes up to a hundred times its bytes.
        if memchr::memchr3_iter(b'[', b'{', b',', bytes).count() > limits::REPORT_VALUES {
            return Err(invalid(format!("it has more values than the limit of {}", limits::REPORT_VALUES)));
        }
        let value: serde_json::Value = serde_json::from_slice(bytes).map_err(|error| invalid(error.to_string()))?;
        static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
            jsonschema::validator_for(schemars::schema_for!(ReportFile).as_value()).expect("a derived schema is valid")
        });
        // The masked error leaves out the offending value, which is untrusted and may be huge.
        SCHEMA
            .validate(&value)
            .map_err(|error| invalid(format!("{} at `{}`", error.masked(), error.instance_path())))?;
        serde_json::from_value(value).map_err(|_| invalid("a number is out of range".into()))
    }

    pub fn into_report(self) -> model::Report {
        let version = |version: Version| model::Version { commit: version.commit, label: version.label.into() };
        let findings: Vec<_> = self.findings.into_iter().map(model::Finding::from).collect();
        let listed = model::Tally::of(&findings);
        model::Report {
            base: version(self.base),
            head: version(self.head),
            total: self.total.map(|total| total as usize),
            tally: model::Tally {
                errors: listed.errors.max(self.errors as usize),
                warnings: listed.warnings.max(self.warnings as usize),
                notes: listed.notes.max(self.notes as usize),
            },
            findings,
            changes: self.changes.into_iter().map(|changes| (changes.topic, changes.tests.into())).collect(),
            caveats: self.caveats.into_iter().map(model::Message::from).collect(),
            accepted_by: self.accepted_by,
        }
    }
}

fn bounded(text: &str, chars: usize) -> String {
    text.chars().take(chars).collect()
}

fn name(parts: &[String]) -> String {
    bounded(&model::shown_name(parts), MAX_CHARS)
}

fn name_parts(name: String) -> Vec<String> {
    if name.is_empty() { vec![] } else { vec![name] }
}

impl Finding {
    fn new(finding: &model::Finding, room: &mut usize) -> Self {
        // The row itself names a lone test.
        let tests = if finding.tests.count > 1 {
            Listing::new(&finding.tests, room)
        } else {
            Listing::new(&finding.tests, &mut 0)
        };
        Self {
            rule: finding.rule.clone(),
            level: finding.level,
            name: name(&finding.name),
            location: (&finding.location).into(),
            message: (&finding.message).into(),
            tests,
            added: Listing::new(&finding.added, room),
        }
    }
}

impl From<Finding> for model::Finding {
    fn from(finding: Finding) -> Self {
        Self {
            rule: finding.rule,
            level: finding.level,
            name: name_parts(finding.name),
            location: finding.location.into(),
            message: finding.message.into(),
            tests: finding.tests.into(),
            added: finding.added.into(),
        }
    }
}

impl Listing {
    fn new(listing: &model::Listing, room: &mut usize) -> Self {
        let entry = |entry: &model::Entry| Entry {
            name: name(&entry.name),
            location: (&entry.location).into(),
            remark: (&entry.remark).into(),
        };
        let entries: Vec<_> = listing.entries.iter().take(MAX_ENTRIES.min(*room)).map(entry).collect();
        *room -= entries.len();
        Self { count: listing.count as u32, entries }
    }
}

impl From<Listing> for model::Listing {
    fn from(listing: Listing) -> Self {
        let entry = |entry: Entry| model::Entry {
            id: Hash::default(),
            name: name_parts(entry.name),
            location: entry.location.into(),
            remark: entry.remark.into(),
        };
        Self { count: listing.count as usize, entries: listing.entries.into_iter().map(entry).collect() }
    }
}

impl From<&model::Location> for Location {
    fn from(location: &model::Location) -> Self {
        Self { file: bounded(&location.file, MAX_PATH_CHARS), line: location.line, revision: location.revision }
    }
}

impl From<Location> for model::Location {
    fn from(location: Location) -> Self {
        Self { file: location.file.into(), line: location.line, revision: location.revision }
    }
}

impl From<&model::Message> for Message {
    fn from(message: &model::Message) -> Self {
        let phrase = |phrase: &model::Phrase| match phrase {
            model::Phrase::Text(text) => Phrase::Text(bounded(text, MAX_CHARS)),
            model::Phrase::Code(code) => Phrase::Code(bounded(code, MAX_CHARS)),
        };
        Self(message.0.iter().take(MAX_PHRASES).map(phrase).collect())
    }
}

impl From<Message> for model::Message {
    fn from(message: Message) -> Self {
        message.0.into_iter().fold(Self::default(), |all, phrase| match phrase {
            Phrase::Text(text) => all.text(text),
            Phrase::Code(code) => all.code(code),
        })
    }
}
