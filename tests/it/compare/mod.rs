//! `compare` and `explain`, as a user runs them.

mod policy;
mod reports;
mod revisions;

use crate::support::{Repo, stderr, stdout};

const PACKAGE: (&str, &str) = ("package.json", r#"{ "devDependencies": { "vitest": "3" } }"#);
const FILE: &str = "cart.test.js";
const TESTS: &str = "describe('cart', () => {
  it('adds an item', () => { expect(cart().add('pen').size).toBe(1) })
  it('sums the prices', () => { expect(total([2, 3], 'EUR')).toEqual({ cents: 500 }) })
})
";

fn project() -> Repo {
    Repo::with(&[PACKAGE, (FILE, TESTS)])
}

/// `TESTS` with a modifier on the first test.
fn marked(modifier: &str) -> String {
    TESTS.replacen("it(", &format!("it.{modifier}("), 1)
}

/// `level rule` for each finding.
fn findings(repo: &Repo, args: &[&str]) -> Vec<String> {
    let report = repo.json(args);
    let line = |finding: &serde_json::Value| format!("{} {}", finding["level"], finding["rule"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

fn printed(repo: &Repo, args: &[&str]) -> String {
    let output = repo.run(args);
    assert_eq!(stderr(&output), "");
    stdout(&output)
}

#[track_caller]
fn assert_refused(repo: &Repo, args: &[&str], advice: &str) {
    let output = repo.run(args);
    assert_eq!((output.status.code(), stdout(&output)), (Some(2), String::new()));
    assert!(stderr(&output).contains(advice), "{}", stderr(&output));
}
