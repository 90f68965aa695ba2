//! Finds the revision that a scan is asked to read.

use std::path::{Path, PathBuf};

use super::Scan;
use crate::error::{During, Error, Result};
use crate::identity::repository_key;
use crate::lang::{Outlines, Sources};
use crate::model::{Inventory, ScanOptions};
use crate::paths;
use crate::snapshot::{Repository, Snapshot};
use crate::workers::on_workers;

/// One revision, and the repository that it comes from unless it is a plain folder.
pub struct Source {
    pub snapshot: Snapshot,
    pub repository: Option<Repository>,
    /// The folder that was asked for, which may lie below the root.
    folder: PathBuf,
    root: PathBuf,
}

impl Source {
    /// `revision` of the repository that holds `folder`, or else its work tree, or else the folder itself.
    pub fn open(folder: &Path, revision: Option<&str>) -> Result<Self> {
        let repository = match Repository::discover(folder) {
            Err(Error::NoRepository(_)) if revision.is_none() => None,
            other => Some(other?),
        };
        let snapshot = match (&repository, revision) {
            (Some(repository), Some(revision)) => repository.commit(repository.resolve(revision)?)?,
            (Some(repository), None) => repository.work_tree()?,
            (None, _) if folder.is_dir() => Snapshot::folder(folder)?,
            (None, _) => return Err(Error::Invalid(format!("{} is not a folder", folder.display()))),
        };
        let real = |path: &Path| path.canonicalize().during(|| format!("open {}", path.display()));
        let root = real(repository.as_ref().and_then(Repository::work_dir).unwrap_or(folder))?;
        Ok(Self { snapshot, repository, folder: real(folder)?, root })
    }

    /// Like `github.com/acme/shop`.
    pub fn key(&self) -> Option<String> {
        repository_key(self.repository.as_ref())
    }

    /// A path or glob as a user typed it, from the root. It is read from the folder that was asked
    /// for when it finds a file from there.
    pub fn locate(&self, typed: &str) -> String {
        let from_root = |path: &Path| {
            let parts: Vec<_> = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
            Some(paths::join("", &parts.join("/")))
        };
        let path = self.folder.join(typed);
        let finds_file = |glob: &String| {
            let files = self.snapshot.files();
            self.snapshot.file(glob).is_some() || files.iter().any(|file| paths::glob_covers(glob, &file.path))
        };
        match from_root(&path.canonicalize().unwrap_or(path)) {
            Some(root) if root.is_empty() => "**".to_owned(),
            Some(path) if self.folder == self.root || finds_file(&path) => path,
            _ => typed.to_owned(),
        }
    }

    /// Runs `read` on a scan of this revision.
    pub fn scan<T: Send>(&self, options: &ScanOptions, read: impl FnOnce(&Scan<'_>) -> T + Send) -> T {
        let outlines = Outlines::default();
        let sources = Sources { snapshot: &self.snapshot, options, outlines: &outlines };
        let result = on_workers(|| read(&Scan::open(sources)));
        // Freeing every syntax tree is work that the caller need not wait for.
        std::thread::spawn(move || drop(outlines));
        result
    }

    pub fn inventory(&self, options: &ScanOptions) -> Inventory {
        Inventory { repository: self.key(), ..self.scan(options, |scan| scan.inventory()) }
    }
}
