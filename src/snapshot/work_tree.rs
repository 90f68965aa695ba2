//! The snapshots of what is not committed yet: the index and the work tree.

use std::collections::BTreeMap;
use std::path::Path;

use git2::{Delta, DiffOptions, IndexEntryExtendedFlag, ObjectType, Oid};

use super::index::index;
use super::{File, Repository, Snapshot, is_regular, path_text};
use crate::error::{During, Error, Result};

impl Repository {
    /// What `git commit` would commit.
    pub fn staged(&self) -> Result<Snapshot> {
        self.require_work_dir()?;
        let list = |git: &git2::Repository| {
            let is_staged = |entry: &git2::IndexEntry| !flags(entry).contains(IndexEntryExtendedFlag::INTENT_TO_ADD);
            Ok(index(git)?.iter().filter(is_staged).filter_map(|entry| indexed_file(&entry)).collect())
        };
        Ok(Snapshot::new(self.with(list).during(|| "read the index".into())?, Some(self.clone())))
    }

    /// The files on disk that git tracks or does not ignore.
    pub fn work_tree(&self) -> Result<Snapshot> {
        let root = self.require_work_dir()?;
        let list = |git: &git2::Repository| {
            let index = index(git)?;
            let mut files: BTreeMap<_, _> = index
                .iter()
                .filter_map(|entry| Some((indexed_file(&entry)?, flags(&entry))))
                .map(|pair| (pair.0.path.clone(), pair))
                .collect();
            let mut options = DiffOptions::new();
            options
                .include_untracked(true)
                .recurse_untracked_dirs(true)
                .ignore_submodules(true)
                .include_typechange(true);
            for delta in git.diff_index_to_workdir(Some(&index), Some(&mut options))?.deltas() {
                let (Some(relative), Some(bytes)) = (delta.new_file().path(), delta.new_file().path_bytes()) else {
                    continue;
                };
                let path = path_text(bytes);
                // A sparse checkout leaves files off the disk without deleting them.
                let is_sparse =
                    files.get(&*path).is_some_and(|(_, flags)| flags.contains(IndexEntryExtendedFlag::SKIP_WORKTREE));
                if delta.status() == Delta::Deleted && is_sparse {
                    continue;
                }
                files.remove(&*path);
                let disk_path = root.join(relative);
                if disk_path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
                    let file = File::on_disk(&path, &disk_path);
                    files.insert(file.path.clone(), (file, IndexEntryExtendedFlag::empty()));
                }
            }
            Ok(files.into_values().map(|(file, _)| file).collect())
        };
        Ok(Snapshot::new(self.with(list).during(|| "read the work tree".into())?, Some(self.clone())))
    }

    fn require_work_dir(&self) -> Result<&Path> {
        let advice = "a bare clone has no work tree or index. Name a commit with --head (for `scan`, --rev)";
        self.work_dir().ok_or_else(|| Error::Invalid(advice.into()))
    }
}

impl File {
    /// A file whose id comes from its content or, when that is too large to read, its place.
    pub(super) fn on_disk(path: &str, disk_path: &Path) -> Self {
        let is_small = disk_path.metadata().is_ok_and(|metadata| metadata.len() <= crate::limits::FILE_BYTES);
        let of_content = is_small.then(|| Oid::hash_file(ObjectType::Blob, disk_path).ok()).flatten();
        Self {
            path: path.into(),
            id: of_content.unwrap_or_else(|| id_of_place(disk_path)),
            disk_path: Some(disk_path.to_owned()),
        }
    }
}

/// An id that no blob has.
pub(super) fn id_of_place(disk_path: &Path) -> Oid {
    use sha2::Digest;
    Oid::from_bytes(&sha2::Sha256::digest(disk_path.as_os_str().as_encoded_bytes())[..20]).expect("20 bytes make an id")
}

fn flags(entry: &git2::IndexEntry) -> IndexEntryExtendedFlag {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended)
}

fn indexed_file(entry: &git2::IndexEntry) -> Option<File> {
    is_regular(entry.mode).then(|| File { path: path_text(&entry.path).into(), id: entry.id, disk_path: None })
}
