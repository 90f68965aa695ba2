//! The snapshot of a folder outside git.

use std::path::Path;

use super::work_tree::id_of_place;
use super::{File, Snapshot};
use crate::error::{Error, Result};

impl Snapshot {
    /// Every file below `root` that its `.gitignore` files let through, except installed packages.
    pub fn folder(root: &Path) -> Result<Self> {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).require_git(false).parents(false).git_global(false).ignore(false);
        walk.filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git");
        let mut files = vec![];
        for entry in walk.build() {
            let entry = entry.map_err(|error| Error::Invalid(format!("could not list {}: {error}", root.display())))?;
            if entry.file_type().is_some_and(|kind| kind.is_file()) {
                let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
                let path =
                    relative.iter().map(|part| super::path_text(part.as_encoded_bytes())).collect::<Vec<_>>().join("/");
                files.push(File {
                    path: path.into(),
                    id: id_of_place(entry.path()),
                    disk_path: Some(entry.into_path()),
                });
            }
        }
        Ok(Self::new(files, None))
    }

    /// Each path with the file on disk that has its content.
    #[cfg(any(test, fuzzing))]
    pub fn of_files(files: &std::collections::BTreeMap<&str, std::path::PathBuf>) -> Self {
        Self::new(files.iter().map(|(path, content)| File::on_disk(path, content)).collect(), None)
    }
}
