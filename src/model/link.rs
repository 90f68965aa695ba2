//! What authors declare of their tests' identity.

use super::Hash;

pub const LINKS_PATH: &str = ".testdelta/links.toml";
/// The code of the diagnostic for a links file that is broken.
pub const UNREADABLE_LINKS: &str = "unreadable-links";

/// Two names, each `file > suite > … > title` or else an id, that are one test or, once unlinked, are not.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Link {
    pub from: String,
    pub into: String,
    pub reason: String,
    /// The link was undone, so the two are never matched automatically.
    pub is_unlinked: bool,
}

impl Link {
    pub fn ends(&self) -> [&str; 2] {
        [&self.from, &self.into]
    }

    /// Follows from the two names, so that links made on two branches never collide.
    pub fn id(&self) -> String {
        Hash::of(format!("{}\0{}", self.from, self.into).as_bytes()).to_string()[..8].to_owned()
    }
}
