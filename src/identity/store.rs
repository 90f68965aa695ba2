//! The links file on disk.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::links_file;
use crate::error::{During, Error, Result};
use crate::model::{Diagnostic, LINKS_PATH, Link};
use crate::snapshot::Repository;
use crate::{files, limits};

/// Lets git keep the lines that two branches each add.
const MERGE_AS_UNION: &str = "links.toml merge=union\n";

/// The links and unlinked pairs of the work tree or, in a bare clone, of `HEAD`.
pub fn all(repository: &Repository) -> Result<Vec<Link>> {
    match repository.work_dir() {
        Some(root) => links_file::parse(&read(&root.join(LINKS_PATH))?),
        None => links_file::read(&repository.commit(repository.resolve("HEAD")?)?),
    }
    .map_err(unreadable)
}

/// The work tree's file, which no other testdelta changes while this is held.
pub struct LinksFile {
    path: PathBuf,
    text: String,
    pub links: Vec<Link>,
    _lock: fs::File,
}

impl LinksFile {
    pub fn lock(repository: &Repository) -> Result<Self> {
        let advice = "links are kept in the work tree, and a bare clone has none";
        let path = repository.work_dir().ok_or_else(|| Error::Invalid(advice.into()))?.join(LINKS_PATH);
        let git_dir = repository.with(|git| Ok(git.path().to_owned())).during(|| "open the repository".into())?;
        let locked = fs::File::create(git_dir.join("testdelta-links.lock")).and_then(|file| file.lock().map(|()| file));
        let _lock = locked.during(|| format!("lock {LINKS_PATH}"))?;
        let text = read(&path)?;
        Ok(Self { links: links_file::parse(&text).map_err(unreadable)?, path, text, _lock })
    }

    pub fn in_force(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| !link.is_unlinked)
    }

    pub fn append(&self, link: &Link) -> Result<()> {
        let text = links_file::append(&self.text, link).map_err(unreadable)?;
        if text.len() as u64 > limits::FILE_BYTES {
            return Err(too_large());
        }
        let write = || -> io::Result<()> {
            fs::create_dir_all(self.path.with_file_name(""))?;
            let attributes = self.path.with_file_name(".gitattributes");
            if attributes.symlink_metadata().is_err() {
                files::replace(&attributes, |out| out.write_all(MERGE_AS_UNION.as_bytes()))?;
            }
            files::replace(&self.path, |out| out.write_all(text.as_bytes()))
        };
        write().during(|| format!("write {LINKS_PATH}"))
    }
}

/// Empty when there is no file yet.
fn read(path: &Path) -> Result<String> {
    // A checkout could point either of them at any file of the user's.
    if path.ancestors().take(2).any(Path::is_symlink) {
        return Err(Error::Invalid(format!("{LINKS_PATH} or its folder is a symbolic link. Make it a regular one")));
    }
    match files::read_up_to(path, limits::FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        other => {
            let bytes = other.during(|| format!("read {LINKS_PATH}"))?.ok_or_else(too_large)?;
            // The file is written back, so its byte order mark stays, and no byte may be replaced.
            String::from_utf8(bytes).or_else(|other| match encoding_rs::UTF_8.decode(other.as_bytes()) {
                (text, _, false) => Ok(text.into()),
                _ => Err(Error::Invalid(format!("{LINKS_PATH} is not UTF-8. Save it as that"))),
            })
        }
    }
}

fn too_large() -> Error {
    let limit = limits::FILE_BYTES >> 20;
    Error::Invalid(format!("{LINKS_PATH} has no room within its limit of {limit} MiB. Delete its oldest entries"))
}

fn unreadable(Diagnostic { line, message, .. }: Diagnostic) -> Error {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    Error::Invalid(format!("{LINKS_PATH}{line}: {message}"))
}
