//! `compare`'s JSON: the diff's keys, and the findings.

use serde::Serialize;

use super::diff::Document;
use super::report::Revision;
use super::{Hex, Streamed};
use crate::model::{self, Diff, Inventory, Report};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison<'a> {
    #[serde(flatten)]
    diff: Document<'a>,
    base: Version<'a>,
    head: Version<'a>,
    /// Only the changed test files were read, so `summary.unchanged` and `clones` cover only those.
    changed_only: bool,
    caveats: Vec<String>,
    findings: Streamed<'a, model::Finding, Finding<'a>>,
}

#[derive(Serialize)]
struct Version<'a> {
    commit: Option<&'a str>,
    description: String,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    level: &'static str,
    message: String,
    #[serde(flatten)]
    location: Location<'a>,
    tests: Streamed<'a, model::Entry, Entry<'a>>,
    added: Streamed<'a, model::Entry, Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    id: Hex,
    full_name: String,
    #[serde(flatten)]
    location: Location<'a>,
    remark: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    relative_file_path: &'a str,
    line: u32,
    #[serde(with = "Revision")]
    revision: model::Revision,
}

impl<'a> Comparison<'a> {
    pub fn of(diff: &'a Diff<'a>, base: &'a Inventory, head: &'a Inventory, report: &'a Report) -> Self {
        let version = |version: &'a model::Version| Version {
            commit: version.commit.as_deref(),
            description: version.label.to_string(),
        };
        Self {
            diff: Document::of(diff, base, head),
            base: version(&report.base),
            head: version(&report.head),
            changed_only: head.options.only_files.is_some(),
            caveats: report.caveats.iter().map(ToString::to_string).collect(),
            findings: Streamed(&report.findings, Finding::of),
        }
    }
}

impl<'a> Finding<'a> {
    fn of(finding: &'a model::Finding) -> Self {
        Self {
            rule: &finding.rule,
            level: finding.level.word(),
            message: finding.message.to_string(),
            location: Location::of(&finding.location),
            tests: Streamed(&finding.tests.entries, Entry::of),
            added: Streamed(&finding.added.entries, Entry::of),
        }
    }
}

impl<'a> Entry<'a> {
    fn of(entry: &'a model::Entry) -> Self {
        Self {
            id: Hex(entry.id),
            full_name: entry.name.join(" > "),
            location: Location::of(&entry.location),
            remark: (!entry.remark.is_empty()).then(|| entry.remark.to_string()),
        }
    }
}

impl<'a> Location<'a> {
    fn of(location: &'a model::Location) -> Self {
        Self { relative_file_path: &location.file, line: location.line, revision: location.revision }
    }
}
