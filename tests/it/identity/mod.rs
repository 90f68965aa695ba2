//! One identity for a test's whole life: the repository's key, explicit ids, links and history.

mod explicit_ids;
mod links;
mod log;
mod repository;

use crate::support::{Repo, stderr};

const CANCELS: &str = "() => { const book = new Book(); book.cancel(book.place(101)); expect(book.open).toEqual([]) }";
const PARSES: &str = "async () => { await assert.rejects(parse('1 +'), SyntaxError) }";
const ROUNDS: &str = "function () { for (const n of [0.5, 1.4]) strictEqual(round(n), 1) }";

/// A test file with these titles and bodies.
fn file(tests: &[(&str, &str)]) -> String {
    tests.iter().map(|(title, body)| format!("it('{title}', {body})\n")).collect()
}

/// The message of a command that must not finish.
fn refusal(repo: &Repo, args: &[&str]) -> String {
    let output = repo.run(args);
    assert_eq!(output.status.code(), Some(2), "{args:?}");
    stderr(&output)
}

/// The `removed` warnings on the last commit, as JSON text.
fn removal_warnings(repo: &Repo) -> Vec<String> {
    let report = repo.compare();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|found| found["rule"] == "removed" && found["level"] == "warning")
        .map(ToString::to_string)
        .collect()
}
