//! Where Pest and spatie/phpunit-snapshot-assertions store a test's snapshots.

use crate::lang::recordings::stored;
use crate::model::{FilePath, Recording, Test};
use crate::paths;
use crate::snapshot::Snapshot;

/// Beside the test file. Each is named `Class__method__1.txt`.
const SPATIE: &str = "/__snapshots__/";
/// Below the folder of the tests, with a folder for each test file.
const PEST: &str = "/.pest/snapshots/";

pub fn of(snapshot: &Snapshot, test: &Test) -> Vec<Recording> {
    let is_case = |rest: &str| rest.starts_with('.') || rest.starts_with("__") || rest.starts_with("_with_data_set");
    let class = paths::file_name(&test.file).trim_end_matches(".php");
    let prefix = format!("{class}__{}", test.title);
    let mut found = stored(snapshot, &paths::join(paths::parent(&test.file), SPATIE), |name| {
        name.strip_prefix(&prefix).is_some_and(is_case)
    });
    let plain = test.title.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    for root in paths::ancestors(&test.file) {
        let rest = paths::below(root, &test.file).unwrap_or_default().trim_end_matches(".php");
        found.extend(stored(snapshot, &paths::join(root, &format!("{PEST}{rest}")), |name| {
            name.split_once(&plain).is_some_and(|(_, rest)| is_case(rest))
        }));
    }
    found
}

/// The test file whose snapshot `path` is.
pub fn owner(path: &str) -> Option<FilePath> {
    let of_spatie = || path.split_once(SPATIE).and_then(|(folder, name)| Some((folder, name.split_once("__")?.0)));
    let (folder, name) = path.split_once(PEST).map(|(root, rest)| (root, paths::parent(rest))).or_else(of_spatie)?;
    Some(format!("{folder}/{name}.php").into())
}
