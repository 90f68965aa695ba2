//! Careless and odd input: each gets a right answer or a clear refusal, and never a clean report.

mod mutated;
mod repositories;
mod sources;

use serde_json::Value;

use crate::support::Repo;

const MANIFEST: (&str, &str) = ("package.json", r#"{ "devDependencies": { "vitest": "3" } }"#);
const ADDS: &str = "it('adds', () => { expect(sum(1, 2)).toBe(3) })\n";

/// A project with one test, in `a.test.js`.
fn project() -> Repo {
    Repo::with(&[MANIFEST, ("a.test.js", ADDS)])
}

fn rules(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

/// The report calls a file unreadable for this reason, and none of its tests removed.
#[track_caller]
fn assert_unreadable(report: &Value, reason: &str) {
    assert_eq!(rules(report), ["unreadable"], "{report}");
    assert!(report["findings"].to_string().contains(reason), "{}", report["findings"]);
    assert_eq!(report["summary"]["removed"], 0);
}
