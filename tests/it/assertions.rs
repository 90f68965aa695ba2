//! Edits to a test's assertions, and what the rules say of each.
//!
//! A file of `fixtures/assertions` holds many edits. `## RULE: what it shows` starts one, where `RULE` is
//! the one rule that must fire, or `nothing`. Its lines are a diff of the test's body. Lines after
//! `@@ PATH` are a diff of that file instead, and those of `a.test.ts` stand above the test.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use crate::support::Repo;

const TEST_FILE: &str = "a.test.ts";

/// The files of one side of an edit. `mark` starts the lines that only this side has.
fn files(diff: &str, mark: char) -> BTreeMap<&str, String> {
    let (mut files, mut path) = (BTreeMap::<&str, String>::new(), "");
    for line in diff.lines() {
        match line.strip_prefix("@@ ") {
            Some(next) => path = next,
            None => {
                files.entry(path).or_default().extend(line.strip_prefix([' ', mark]).map(|line| format!("{line}\n")))
            }
        }
    }
    let body = files.remove("").unwrap_or_default();
    files.entry(TEST_FILE).or_default().push_str(&format!("test('works', async (t) => {{\n  setUp()\n{body}}})\n"));
    files.entry("package.json").or_insert_with(|| r#"{ "devDependencies": { "vitest": "3" } }"#.to_owned());
    files
}

fn findings(diff: &str) -> Vec<(String, String)> {
    let repo = Repo::new();
    for mark in ['-', '+'] {
        files(diff, mark).iter().for_each(|(path, text)| repo.write(path, text));
        repo.commit(&[]);
    }
    let report = repo.compare();
    assert!(report["summary"]["removed"] == 0, "the test was lost in\n{diff}");
    let text = |finding: &serde_json::Value, key: &str| finding[key].as_str().unwrap().to_owned();
    report["findings"].as_array().unwrap().iter().map(|found| (text(found, "rule"), text(found, "message"))).collect()
}

fn run(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/assertions/{name}.diff"));
    let text = format!("\n{}", std::fs::read_to_string(path).unwrap().replace('\r', ""));
    let wanted = std::env::var("CASE").unwrap_or_default();
    let edits: Vec<_> = text.split("\n## ").skip(1).map(|edit| edit.split_once('\n').unwrap()).collect();
    let problem = |(heading, diff): &(&str, &str)| {
        let found = findings(diff);
        let rules: Vec<_> = found.iter().map(|finding| finding.0.as_str()).collect();
        let expected = heading.split(':').next().filter(|rule| *rule != "nothing");
        (rules != Vec::from_iter(expected)).then(|| format!("{heading}\n    but got {found:?}"))
    };
    let problems: Vec<_> = edits.par_iter().filter(|edit| edit.0.contains(&wanted)).filter_map(problem).collect();
    assert!(!edits.is_empty() && problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn checks_are_ranked() {
    run("ranking");
}

#[test]
fn control_flow_decides_what_can_fail() {
    run("control");
}

#[test]
fn refactoring_is_followed() {
    run("refactoring");
}

#[test]
fn each_library_is_understood() {
    run("libraries");
}

#[test]
fn a_finding_shows_its_evidence() {
    let message = |diff| findings(diff).remove(0).1;
    assert_eq!(
        message("-expect(left()).toEqual({ n: 3 })\n+expect(left()).toBeDefined()"),
        "Loosened: `expect(left()).toEqual({ n: 3 })` → `toBeDefined()`"
    );
    assert_eq!(
        message(" expect(took()).toBeLessThan(LIMIT)\n@@ a.test.ts\n-const LIMIT = 50\n+const LIMIT = 500"),
        "Loosened: `expect(took()).toBeLessThan(LIMIT)`, from `50` to `500`"
    );
    assert_eq!(
        message("-expect(left()).toBe(3)\n+if (!isCI) expect(left()).toBe(3)"),
        "Now checked only when `!isCI`: `expect(left()).toBe(3)`"
    );
}

#[test]
fn helpers_that_double_or_call_each_other_end() {
    let level = |n: usize| format!(" function h{n}(x) {{ h{}([x, x]); h{}(`${{x}}${{x}}`); h0(x) }}\n", n + 1, n + 1);
    let helpers: String = (0..28).map(level).collect();
    let diff = format!("-expect(left()).toBe(3)\n+expect(left()).toBeDefined()\n h0('a')\n@@ a.test.ts\n{helpers}");
    assert_eq!(findings(&diff).into_iter().map(|found| found.0).collect::<Vec<_>>(), ["assertions-weakened"]);
}

#[test]
fn a_large_expected_value_is_still_read() {
    let rows = format!("[{}]", "{ id: 1 }, ".repeat(5_000));
    let diff = format!("-expect(rows()).toEqual({rows})\n+expect(rows()).toBeDefined()");
    assert_eq!(findings(&diff)[0].0, "assertions-weakened");
}
