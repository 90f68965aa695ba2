//! The tests of a few files in one revision. A blob is parsed once, however many commits have it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use git2::Oid;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::lang::{Collected, Outlines, Sources};
use crate::model::{Discovery, FilePath, Inventory, ScanOptions};
use crate::scan::{Scan, nesting};
use crate::snapshot::{Repository, Snapshot};

pub struct Versions<'a> {
    repository: &'a Repository,
    options: ScanOptions,
    outlines: Outlines,
    /// By path and content.
    files: Mutex<FxHashMap<(FilePath, Oid), Arc<Inventory>>>,
}

impl<'a> Versions<'a> {
    pub fn new(repository: &'a Repository, discovery: Discovery) -> Self {
        let options = ScanOptions { dependencies: false, discovery, ..ScanOptions::default() };
        Self { repository, options, outlines: Outlines::default(), files: Mutex::default() }
    }

    /// The tests that a file declares, whatever the runner's configuration then said of it.
    pub fn file(&self, commit: Oid, path: &FilePath, content: Oid) -> Result<Arc<Inventory>> {
        let (files, key) = (|| self.files.lock().unwrap_or_else(PoisonError::into_inner), (path.clone(), content));
        if let Some(known) = files().get(&key) {
            return Ok(known.clone());
        }
        let snapshot = self.repository.commit(commit)?;
        let found = self.inventory(&snapshot, Some([path.clone()].into()), |scan| {
            let mut found = snapshot.file(path).map(|file| scan.collect(file, path)).unwrap_or_default();
            nesting::assign(&mut found);
            let Collected { tests, suites, uncollected, diagnostics } = found;
            Inventory { tests, suites, uncollected, diagnostics, ..Inventory::default() }
        });
        Ok(files().entry(key).or_insert(Arc::new(found)).clone())
    }

    /// The tests that the runners collect from `files`, or from every file.
    pub fn collected(&self, snapshot: &Snapshot, files: Option<BTreeSet<FilePath>>) -> Inventory {
        self.inventory(snapshot, files, |scan| scan.inventory())
    }

    fn inventory(
        &self,
        snapshot: &Snapshot,
        only_files: Option<BTreeSet<FilePath>>,
        read: impl FnOnce(&Scan<'_>) -> Inventory,
    ) -> Inventory {
        let options = &ScanOptions { only_files, ..self.options.clone() };
        read(&Scan::open(Sources { snapshot, options, outlines: &self.outlines }))
    }

    /// Frees it all, without making the caller wait.
    pub fn release(self) {
        let Self { outlines, files, .. } = self;
        std::thread::spawn(move || drop((outlines, files)));
    }
}
