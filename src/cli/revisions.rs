//! The flags that choose a repository and two of its revisions.

use std::path::PathBuf;

use crate::compare::{Revisions, Sides};
use crate::snapshot::Repository;

#[derive(clap::Args)]
pub struct RevisionArgs {
    /// `A...B` compares B with its merge base with A; `A..B` compares exactly those. Without B, the work tree
    #[arg(value_name = "RANGE", value_parser = range, conflicts_with = "base")]
    range: Option<String>,
    /// The repository, or any folder in it
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The revision before the change, or a range [default: the merge base with the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The revision after the change [default: the work tree, untracked files included]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Take the index as the head
    #[arg(long, conflicts_with = "head")]
    staged: bool,
}

impl RevisionArgs {
    pub fn resolve(&self) -> crate::Result<(Repository, Sides)> {
        let repository = Repository::discover(&self.repo)?;
        let revisions =
            Revisions { base: self.base.clone().or(self.range.clone()), head: self.head.clone(), staged: self.staged };
        let sides = revisions.resolve(&repository)?;
        Ok((repository, sides))
    }
}

fn range(text: &str) -> Result<String, &'static str> {
    let advice = "it is neither a command nor a range like main...HEAD. To name one revision, use --base";
    if text.contains("..") { Ok(text.to_owned()) } else { Err(advice) }
}
