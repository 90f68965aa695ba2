//! What one commit did to one test.

use super::{Kinds, Match, Test};

#[derive(Debug, Clone)]
pub struct Event {
    pub commit: Commit,
    pub kinds: Kinds,
    /// `None`, like one of the sides, for an addition or a removal.
    pub evidence: Option<Match>,
    pub before: Option<Test>,
    pub after: Option<Test>,
}

#[derive(Debug, Clone)]
pub struct Commit {
    /// In full.
    pub id: String,
    pub author: String,
    /// When it was authored, in RFC 3339 with the author's offset.
    pub date: String,
    pub message: String,
    /// A shallow clone lacks its parents, so what seems added here may be older.
    pub is_cut_off: bool,
}
