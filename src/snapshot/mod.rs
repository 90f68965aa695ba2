//! The paths, content ids and bytes of one revision. Nothing is checked out or run.

mod commit;
mod folder;
mod index;
mod repository;
mod work_tree;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use git2::Oid;
use percent_encoding::{CONTROLS, percent_encode};
use rustc_hash::FxHashMap;

use crate::model::FilePath;
use crate::{files, limits};
pub use repository::Repository;

/// One regular file. Symbolic links and submodules are never part of a snapshot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub path: FilePath,
    /// Equal ids mean equal content, in any snapshot.
    pub id: Oid,
    /// Set when the content is read from disk instead of from git.
    disk_path: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Snapshot {
    files: Arc<[File]>,
    /// By path, the index in `files`.
    positions: Arc<OnceLock<FxHashMap<FilePath, usize>>>,
    repository: Option<Repository>,
}

impl Snapshot {
    fn new(mut files: Vec<File>, repository: Option<Repository>) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Self { files: files.into(), positions: Arc::default(), repository }
    }

    /// The side before a repository's first commit.
    pub fn empty() -> Self {
        Self::new(vec![], None)
    }

    /// Sorted by path.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.position(path).map(|index| &self.files[index])
    }

    /// The index of `path` in `files`.
    pub fn position(&self, path: &str) -> Option<usize> {
        self.positions
            .get_or_init(|| self.files.iter().map(|file| file.path.clone()).zip(0..).collect())
            .get(path)
            .copied()
    }

    /// The files at any depth below `folder`.
    pub fn below(&self, folder: &str) -> &[File] {
        if folder.is_empty() {
            return &self.files;
        }
        let prefix = format!("{folder}/");
        let rest = &self.files[self.files.partition_point(|file| *file.path < *prefix)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    /// The paths that `other` lacks, has alone, or has with other content. Sorted.
    pub fn changed_paths(&self, other: &Self) -> Vec<FilePath> {
        let (mut ours, mut theirs) = (self.files.iter().peekable(), other.files.iter());
        let mut changed = vec![];
        for their in &mut theirs {
            while let Some(our) = ours.next_if(|our| our.path < their.path) {
                changed.push(our.path.clone());
            }
            if ours.next_if(|our| our.path == their.path).is_none_or(|our| our.id != their.id) {
                changed.push(their.path.clone());
            }
        }
        changed.extend(ours.map(|our| our.path.clone()));
        changed
    }

    /// The content as text with `\n` line ends, or why it cannot be read.
    pub fn text(&self, file: &File) -> Result<String, String> {
        let bytes = match (&file.disk_path, &self.repository) {
            (Some(path), _) => {
                files::read_up_to(path, limits::FILE_BYTES).map_err(|error| error.to_string())?.ok_or_else(too_large)?
            }
            (None, Some(repository)) => repository.blob(file.id)?,
            (None, None) => return Err("it belongs to another snapshot".into()),
        };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        // A string in a test may hold a NUL, but not as many as UTF-16 has, nor beside bytes that are no text.
        let nuls = memchr::memchr_iter(0, text.as_bytes()).count();
        if nuls > text.len() / 4 || nuls > 0 && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("it is binary, or UTF-16 without a byte order mark".into());
        }
        if text.starts_with("version https://git-lfs.github.com/spec/") {
            return Err("it is a Git LFS pointer".into());
        }
        Ok(if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.into_owned()
        })
    }

    /// In bytes, as it is stored.
    pub fn size(&self, file: &File) -> u64 {
        match &file.disk_path {
            Some(path) => path.metadata().map_or(0, |metadata| metadata.len()),
            None => self.repository.as_ref().map_or(0, |repository| repository.blob_size(file.id)),
        }
    }

    /// The text at `path`, when it is there and can be read.
    pub fn text_at(&self, path: &str) -> Option<String> {
        self.text(self.file(path)?).ok()
    }
}

/// A path as text. Bytes that are not UTF-8 are written `%E9`, so that two such paths stay two.
fn path_text(bytes: &[u8]) -> Cow<'_, str> {
    let escaped =
        || bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), percent_encode(chunk.invalid(), CONTROLS)));
    str::from_utf8(bytes).map_or_else(|_| escaped().collect(), Cow::from)
}

fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)
}

/// Whether a git file mode is that of a regular file.
fn is_regular(mode: u32) -> bool {
    mode & 0o170_000 == 0o100_000
}
