//! Careless and odd input: each gets a right answer or a clear refusal, and never a clean report.

#[cfg(target_os = "linux")]
mod limits;
mod mutated;
mod repositories;
#[cfg(target_os = "linux")]
mod saved;
mod sources;
#[cfg(target_os = "linux")]
mod writing;

use serde_json::Value;

use crate::support::Repo;

const MANIFEST: (&str, &str) = ("package.json", r#"{ "devDependencies": { "vitest": "3" } }"#);
const ADDS: &str = "it('adds', () => { expect(sum(1, 2)).toBe(3) })\n";

/// A project with one test, in `a.test.js`.
fn project() -> Repo {
    Repo::with(&[MANIFEST, ("a.test.js", ADDS)])
}

/// testdelta, started by a shell that first runs `script`.
#[cfg(target_os = "linux")]
fn in_shell(repo: &Repo, script: &str, arguments: &[&str]) -> std::process::Command {
    let mut command = repo.isolated("sh");
    command.args(["-c", &format!(r#"{script} && exec "$@""#), "sh", env!("CARGO_BIN_EXE_testdelta")]).args(arguments);
    command
}

/// Runs testdelta under a `ulimit`, with the threads of a large machine.
#[cfg(target_os = "linux")]
fn capped(repo: &Repo, limit: &str, arguments: &[&str]) -> std::process::Output {
    in_shell(repo, &format!("ulimit {limit}"), arguments).env("RAYON_NUM_THREADS", "64").output().unwrap()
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
