//! Inventories, reports, results and links past their limits, under a memory cap of 1 GiB.

use super::{capped, project};
use crate::support::{Repo, stderr};

#[track_caller]
fn assert_refused(repo: &Repo, arguments: &[&str], reason: &str) {
    let output = capped(repo, "-v 1048576", arguments);
    assert_eq!(output.status.code(), Some(2), "{}", stderr(&output));
    assert!(stderr(&output).contains(reason), "{}", stderr(&output));
}

/// A project with a file of this size, which takes no room on the disk.
fn with_hole(path: &str, bytes: u64) -> Repo {
    let repo = project();
    repo.write(path, "");
    std::fs::File::create(repo.path().join(path)).unwrap().set_len(bytes).unwrap();
    repo
}

#[test]
fn a_file_past_its_size_limit_is_refused() {
    let commands: [(&str, u64, &[&str]); 4] = [
        ("a.json", 1024, &["diff", "a.json", "a.json"]),
        ("a.xml", 256, &["results", "a.xml"]),
        ("a.json", 16, &["comment", "--dry-run", "--report", "a.json"]),
        (".testdelta/links.toml", 8, &["links"]),
    ];
    for (path, limit, command) in commands {
        assert_refused(&with_hole(path, (limit << 20) + 1), command, &format!("limit of {limit} MiB"));
    }
}

#[test]
fn running_out_of_memory_is_an_error() {
    assert_refused(&with_hole("a.json", 1 << 30), &["diff", "a.json", "a.json"], "out of memory");
}

#[test]
fn a_small_file_that_would_fill_the_memory_is_refused() {
    let (repo, zeros) = (project(), "0,".repeat(7 << 20));
    repo.write("report.json", format!("[{zeros}0]"));
    assert_refused(&repo, &["comment", "--dry-run", "--report", "report.json"], "more values than the limit");
    let start = r#""schemaVersion": 1, "tool": { "name": "a", "version": "1" }, "diagnostics": []"#;
    repo.write("a.json", format!(r#"{{ {start}, "tests": [{zeros}0] }}"#));
    assert_refused(&repo, &["diff", "a.json", "a.json"], "in tests[0]");
}

#[test]
fn results_that_nest_past_the_limit_are_refused() {
    let repo = project();
    repo.write("a.xml", "<testsuite>".repeat(100_000));
    assert_refused(&repo, &["results", "a.xml"], "nests deeper");
}

#[test]
fn a_result_is_found_by_the_end_of_a_path_of_any_length() {
    let (repo, folders) = (project(), "a/".repeat(300_000));
    repo.write("a.xml", format!(r#"<testsuite><testcase name="adds" file="{folders}a.test.js"/></testsuite>"#));
    assert_eq!(repo.json(&["results", "a.xml"])["tests"][0]["runs"][0]["outcome"], "passed");
}

#[test]
fn links_saved_as_utf_16_are_read_and_those_in_a_code_page_are_refused() {
    let (repo, path) = (project(), ".testdelta/links.toml");
    let text = "\u{feff}mine = { from = 'caf\u{e9}', into = 'bar' }";
    repo.write(path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(repo.json(&["links"])["links"][0]["from"], "caf\u{e9}");
    repo.write(path, b"mine = { from = 'caf\xe9', into = 'bar' }");
    assert_refused(&repo, &["links"], "not UTF-8");
}
