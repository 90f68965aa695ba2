//! Why the library could not finish. Each message names the cause and the way out.

use std::path::PathBuf;

/// Why a call could not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A revision was asked for in this folder, which no git repository holds.
    #[error("{} is not in a git repository. Run testdelta inside a clone, or name one with --repo", .0.display())]
    NoRepository(PathBuf),
    /// The repository has no such branch, tag or commit.
    #[error("unknown revision `{revision}`. {advice}")]
    UnknownRevision {
        /// As it was given.
        revision: String,
        /// How to get it.
        advice: &'static str,
    },
    /// The repository could not be read.
    #[error("could not {action}: {}", .source.message())]
    Git {
        /// What was being done.
        action: String,
        /// Why that failed.
        source: git2::Error,
    },
    /// A file could not be read or written.
    #[error("could not {action}: {source}")]
    Io {
        /// What was being done.
        action: String,
        /// Why that failed.
        source: std::io::Error,
    },
    /// Input that cannot be used as it is.
    #[error("{0}")]
    Invalid(String),
}

/// What the library's functions return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Says what was being done when git or the file system failed.
pub(crate) trait During<T> {
    fn during(self, action: impl FnOnce() -> String) -> Result<T>;
}

impl<T> During<T> for Result<T, git2::Error> {
    fn during(self, action: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|source| Error::Git { action: action(), source })
    }
}

impl<T> During<T> for std::io::Result<T> {
    fn during(self, action: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|source| Error::Io { action: action(), source })
    }
}
