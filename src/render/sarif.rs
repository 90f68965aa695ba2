//! The findings as SARIF 2.1.0, for code scanning.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{escape, words};
use crate::model::{Entry, Finding, Hash, Location, Report, Revision, shown_name};
use crate::rules::{RULES, Rule};

/// GitHub shows no more of one result's locations.
const RELATED: usize = 100;

pub fn sarif(report: &Report) -> Value {
    let mut seen = FxHashMap::default();
    let results: Vec<_> = report.findings.iter().map(|finding| result(finding, &mut seen)).collect();
    let notification = |caveat: &_| json!({ "level": "warning", "message": text(&ToString::to_string(caveat)) });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(RULES.iter().copied().map(rule)),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Vec::from_iter(report.caveats.iter().map(notification)),
            }],
            "results": results,
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    let summary = json!({ "text": format!("The change {}.", rule.summary) });
    json!({
        "id": rule.id,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": { "text": rule.page, "markdown": rule.page },
        "defaultConfiguration": { "level": rule.level.word() },
    })
}

/// `seen` ranks the findings of one rule on one test, so that each has a fingerprint that no line shifts.
fn result(finding: &Finding, seen: &mut FxHashMap<Hash, u32>) -> Value {
    let first = finding.tests.entries.first().map(|entry| entry.id).unwrap_or_default();
    let identity = Hash::of(format!("{}\n{}\n{first}", finding.rule, finding.location.file).as_bytes());
    let rank = seen.entry(identity).and_modify(|rank| *rank += 1).or_default();
    let related = |(id, entry): (usize, &Entry)| json!({ "id": id, "physicalLocation": place(&entry.location), "message": text(&shown_name(&entry.name)) });
    let line = finding.location.line;
    let former =
        if finding.location.revision == Revision::Base { format!(" (line {line} of the base)") } else { String::new() };
    json!({
        "ruleId": finding.rule,
        "level": finding.level.word(),
        "message": text(&(words::sentence(finding) + &former)),
        "locations": [{ "physicalLocation": place(&finding.location) }],
        "relatedLocations": Vec::from_iter(finding.tests.entries.iter().take(RELATED).enumerate().map(related)),
        "partialFingerprints": { "testdelta/v1": format!("{identity}:{rank}") },
    })
}

/// Viewers show the head, where a line of the base would be some other line.
fn place(location: &Location) -> Value {
    let line = if location.revision == Revision::Head { location.line } else { 1 };
    json!({
        "artifactLocation": { "uri": escape::url_path(&location.file), "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line },
    })
}

fn text(message: &str) -> Value {
    json!({ "text": escape::sarif(message) })
}
