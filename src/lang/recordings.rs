//! Stored snapshots, for libraries that keep each in a file of its own.

use crate::model::{Hash, Place, Recording};
use crate::paths;
use crate::snapshot::{File, Snapshot};

/// Those in a folder whose file names `is_of_test` accepts.
pub fn stored(snapshot: &Snapshot, folder: &str, is_of_test: impl Fn(&str) -> bool) -> Vec<Recording> {
    snapshot.below(folder).iter().filter(|file| is_of_test(paths::file_name(&file.path))).map(whole).collect()
}

pub fn whole(file: &File) -> Recording {
    Recording { place: Place::line(&file.path, 1), content: Hash::of(file.id.as_bytes()) }
}
