//! What each release wrote still opens whole. `fixtures/released/VERSION` was written by that version's binary.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::Repo;

/// The file of this name of each release.
pub fn stored(name: &str) -> Vec<PathBuf> {
    let releases = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/released")).unwrap();
    let files: Vec<_> = releases.map(|release| release.unwrap().path().join(name)).collect();
    assert!(!files.is_empty());
    files
}

pub fn json(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

#[test]
fn two_inventories_keep_their_records_hashes_and_links() {
    for base in stored("base.json") {
        let head = base.with_file_name("head.json");
        let diff = Repo::plain_folder().json(&["diff", base.to_str().unwrap(), head.to_str().unwrap()]);
        let changes = diff["changes"].as_array().unwrap();
        let of_each = |key: &str| changes.iter().rev().map(|change| change[key].clone()).collect::<Value>();
        assert_eq!(of_each("before"), json(&base)["tests"]);
        assert_eq!(of_each("after"), json(&head)["tests"]);
        assert_eq!((&diff["summary"]["renamed"], &diff["summary"]["bodyChanged"]), (&1.into(), &1.into()));
    }
}

#[test]
fn links_are_listed_as_they_were_made() {
    for file in stored("links.toml") {
        let repo = Repo::with(&[(".testdelta/links.toml", &std::fs::read_to_string(&file).unwrap())]);
        let listed = repo.json(&["links"]);
        let made = json(&file.with_file_name("head.json"));
        for key in ["id", "from", "into", "reason"] {
            assert_eq!(listed["links"][0][key].as_str().unwrap(), made["links"][0][key]);
        }
    }
}
