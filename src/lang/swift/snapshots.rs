//! Where swift-snapshot-testing stores a test's snapshots: `__Snapshots__/CartTests/testTotal.1.txt`.

use crate::lang::recordings::stored;
use crate::model::{FilePath, Recording, Test};
use crate::paths;
use crate::snapshot::Snapshot;

const STORE: &str = "/__Snapshots__/";

pub fn of(snapshot: &Snapshot, test: &Test) -> Vec<Recording> {
    let file = &test.declaration.file;
    let folder = format!("{STORE}{}", paths::file_name(file).trim_end_matches(".swift"));
    stored(snapshot, &paths::join(paths::parent(file), &folder), |name| {
        name.split(['.', '-']).next() == Some(&test.title)
    })
}

/// The test file whose snapshot `path` is.
pub fn owner(path: &str) -> Option<FilePath> {
    let (folder, rest) = path.split_once(STORE)?;
    Some(format!("{folder}/{}.swift", paths::parent(rest)).into())
}
