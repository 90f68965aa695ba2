//! The flags that choose a repository and two of its revisions.

use std::path::PathBuf;

use clap::CommandFactory;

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

    /// What to try when the default revisions turn out to be one and the same, as in a fresh clone.
    pub fn advice(&self, repository: &Repository, sides: &Sides) -> Option<&'static str> {
        let is_default = self.range.is_none() && self.base.is_none() && self.head.is_none() && !self.staged;
        let is_at_base = || repository.resolve("HEAD").ok().map(|id| id.to_string()) == sides.base_version.commit;
        (is_default
            && is_at_base()
            && sides.base.changed_paths(&sides.head).is_empty()
            && repository.resolve("HEAD~1").is_ok())
        .then_some("\nNo file differs. `testdelta --base HEAD~1` shows what the last commit did.\n")
    }
}

/// Any first word that is no command ends up here, so the error guesses what it was meant to be.
fn range(text: &str) -> Result<String, String> {
    if text == "." || ["/", "./", "../"].iter().any(|start| text.starts_with(start)) {
        Err("it is a path. To name a repository, use --repo".into())
    } else if text.contains("..") {
        Ok(text.to_owned())
    } else if let Some(command) =
        super::Cli::command().get_subcommands().find(|command| strsim::osa_distance(command.get_name(), text) == 1)
    {
        Err(format!("it is not a command. Did you mean `testdelta {command}`?"))
    } else {
        Err("it is neither a command nor a range like main...HEAD. To name one revision, use --base".into())
    }
}
