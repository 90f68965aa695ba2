//! A git repository that many threads can read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, PoisonError};

use git2::{ErrorCode, Oid};

use super::commit::Listings;
use super::too_large;
use crate::error::{During, Error, Result};
use crate::limits;

#[derive(Clone)]
pub struct Repository(Arc<Shared>);

struct Shared {
    git_dir: PathBuf,
    work_dir: Option<PathBuf>,
    is_shallow: bool,
    /// libgit2's handles cannot be shared, so each reader borrows one.
    idle: Mutex<Vec<git2::Repository>>,
    listings: Listings,
}

impl Repository {
    /// Opens the repository that holds `path`: any subfolder, a linked worktree, or a bare clone.
    pub fn discover(path: &Path) -> Result<Self> {
        static CONFIGURE: Once = Once::new();
        CONFIGURE.call_once(|| {
            // SAFETY: these set libgit2's globals, once, before this library first uses it.
            unsafe {
                // zlib's checksum already catches a corrupt object, at a fraction of SHA-1's cost.
                git2::opts::strict_hash_verification(false);
                // Older partial clones declare this; an error only means that they stay unreadable.
                let _ = git2::opts::set_extensions(&["partialclone"]);
            }
        });
        std::fs::metadata(path).during(|| format!("open {}", path.display()))?;

        let git = match git2::Repository::discover(path) {
            Err(error) if error.code() == ErrorCode::NotFound => return Err(Error::NoRepository(path.to_owned())),
            other => other.during(|| format!("open the repository at {}", path.display()))?,
        };
        Ok(Self(Arc::new(Shared {
            git_dir: git.path().to_owned(),
            work_dir: git.workdir().map(Path::to_owned),
            is_shallow: git.commondir().join("shallow").exists(),
            idle: Mutex::new(vec![git]),
            listings: Listings::default(),
        })))
    }

    /// `None` in a bare clone.
    pub fn work_dir(&self) -> Option<&Path> {
        self.0.work_dir.as_deref()
    }

    pub fn is_shallow(&self) -> bool {
        self.0.is_shallow
    }

    /// Runs `read` with a handle that no other thread is using.
    pub fn with<T>(&self, read: impl FnOnce(&git2::Repository) -> Result<T, git2::Error>) -> Result<T, git2::Error> {
        let idle = || self.0.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let git = match spare {
            Some(git) => git,
            None => git2::Repository::open(&self.0.git_dir)?,
        };
        let result = read(&git);
        idle().push(git);
        result
    }

    /// The commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<Oid> {
        match self.with(|git| Ok(git.revparse_single(revision)?.peel_to_commit()?.id())) {
            Err(error)
                if matches!(error.code(), ErrorCode::NotFound | ErrorCode::InvalidSpec | ErrorCode::UnbornBranch) =>
            {
                let advice = if self.is_shallow() {
                    "This clone is shallow and may lack it: run `git fetch --unshallow`, or fetch that commit"
                } else if self.with(|git| Ok(git.references()?.next().is_none())) == Ok(true) {
                    "This repository has no commits yet"
                } else {
                    "Name a branch, tag or commit that this clone has, or run `git fetch` first"
                };
                Err(Error::UnknownRevision { revision: revision.to_owned(), advice })
            }
            other => other.during(|| format!("resolve `{revision}`")),
        }
    }

    pub(super) fn listings(&self) -> &Listings {
        &self.0.listings
    }

    /// Zero for a blob that cannot be read.
    pub(super) fn blob_size(&self, id: Oid) -> u64 {
        self.with(|git| git.odb()?.read_header(id)).map_or(0, |(size, _)| size as u64)
    }

    pub(super) fn blob(&self, id: Oid) -> Result<Vec<u8>, String> {
        let read = |git: &git2::Repository| {
            let objects = git.odb()?;
            if objects.read_header(id)?.0 as u64 > limits::FILE_BYTES {
                return Ok(None);
            }
            Ok(Some(objects.read(id)?.data().to_vec()))
        };
        match self.with(read) {
            Ok(bytes) => bytes.ok_or_else(too_large),
            Err(error) if error.code() == ErrorCode::NotFound => {
                Err(format!("this clone lacks its content; in a partial clone, `git cat-file -e {id}` fetches it"))
            }
            Err(error) => Err(format!("its git object is damaged ({})", error.message())),
        }
    }
}
