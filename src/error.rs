//! Why the library could not finish. Each message names the cause and the way out.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{} is not in a git repository. Run testdelta inside a clone, or name one with --repo", .0.display())]
    NoRepository(PathBuf),
    #[error("unknown revision `{revision}`. {advice}")]
    UnknownRevision { revision: String, advice: &'static str },
    #[error("could not {action}: {}", .source.message())]
    Git { action: String, source: git2::Error },
    #[error("could not {action}: {source}")]
    Io { action: String, source: std::io::Error },
    /// Input that cannot be used as it is.
    #[error("{0}")]
    Invalid(String),
}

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
