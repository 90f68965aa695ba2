//! Finds the revision that a scan is asked to read.

use std::path::Path;

use super::{Scan, on_workers};
use crate::error::{Error, Result};
use crate::lang::{Outlines, Sources};
use crate::model::{Inventory, ScanOptions};
use crate::snapshot::{Repository, Snapshot};

/// One revision, and the repository that it comes from unless it is a plain folder.
pub struct Source {
    pub snapshot: Snapshot,
    pub repository: Option<Repository>,
}

impl Source {
    /// `revision` of the repository that holds `folder`, or else its work tree, or else the folder itself.
    pub fn open(folder: &Path, revision: Option<&str>) -> Result<Self> {
        let repository = match Repository::discover(folder) {
            Err(Error::NoRepository(_)) if revision.is_none() => {
                return Ok(Self { snapshot: Snapshot::folder(folder)?, repository: None });
            }
            other => other?,
        };
        let snapshot = match revision {
            Some(revision) => repository.commit(repository.resolve(revision)?)?,
            None => repository.work_tree()?,
        };
        Ok(Self { snapshot, repository: Some(repository) })
    }

    /// Runs `read` on a scan of this revision.
    pub fn scan<T: Send>(&self, options: &ScanOptions, read: impl FnOnce(&Scan<'_>) -> T + Send) -> T {
        // Freeing every syntax tree is work that the caller need not wait for.
        let outlines = Outlines::default();
        let result =
            on_workers(|| read(&Scan::open(Sources { snapshot: &self.snapshot, options, outlines: &outlines })));
        std::thread::spawn(move || drop(outlines));
        result
    }

    pub fn inventory(&self, options: &ScanOptions) -> Inventory {
        self.scan(options, |scan| scan.inventory())
    }
}
