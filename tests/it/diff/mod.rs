//! `testdelta diff`, and the matching that `compare` shares with it.

mod matching;
mod properties;
mod saved;

use std::process::Output;

use serde_json::Value;

use crate::support::{Repo, name, stderr};

pub const JEST: (&str, &str) = ("package.json", r#"{ "devDependencies": { "jest": "29" } }"#);

/// Runs `diff` on two texts.
fn run_diff(base: impl AsRef<[u8]>, head: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    let folder = Repo::plain_folder();
    folder.write("base.json", base);
    folder.write("head.json", head);
    folder.run(&[&["diff", "base.json", "head.json"], flags].concat())
}

pub fn diff_of(base: &Value, head: &Value) -> Value {
    let output = run_diff(base.to_string(), head.to_string(), &[]);
    assert_eq!(output.status.code(), Some(0), "{}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The inventory of a Jest project with these files.
pub fn scanned(files: &[(&str, &str)]) -> Value {
    let folder = Repo::plain_folder();
    [JEST].iter().chain(files).for_each(|(path, text)| folder.write(path, text));
    folder.json(&["scan", "--no-dependencies"])
}

/// Each change as `before => after (match)`, with `-` for a missing side.
pub fn changes(diff: &Value) -> Vec<String> {
    let line = |change: &Value| {
        let [before, after] = ["before", "after"].map(|side| name(&change[side]).unwrap_or("-".into()));
        let evidence = change["match"].as_str().map(|by| format!(" ({by})")).unwrap_or_default();
        format!("{before} => {after}{evidence}")
    };
    diff["changes"].as_array().unwrap().iter().map(line).collect()
}
