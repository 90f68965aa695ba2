use std::process::ExitCode;

use super::log::Common;
use super::progress::Spinner;
use crate::links;
use crate::model::LINKS_PATH;
use crate::render;
use crate::wire::identity::Links;
use crate::wire::inventory::Link;

/// Declare that two names are one test
#[derive(clap::Args)]
#[command(after_help = "Example:
  testdelta link 'a.test.ts > adds' --into 'b.test.ts > sums' --reason Rewritten")]
pub struct LinkArgs {
    /// The test's former full name (`file > suite > title`) or id
    old: String,
    /// Its present full name or id
    #[arg(long, value_name = "NEW")]
    into: String,
    /// Why the two are one test. Reviewers see it
    #[arg(long)]
    reason: String,
    #[command(flatten)]
    common: Common,
}

impl LinkArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let spinner = Spinner::start("Looking for the two tests");
        let link = links::link(&self.common.repo, &self.old, &self.into, &self.reason)?;
        drop(spinner);
        let text = format!("{}Commit {LINKS_PATH} to keep this link.\n", render::links(std::slice::from_ref(&link)));
        self.common.print(&Link::of(&link), &text)
    }
}

/// List the declared links with their ids
#[derive(clap::Args)]
#[command(after_help = "Example:\n  testdelta links --format json")]
pub struct ListArgs {
    #[command(flatten)]
    common: Common,
}

impl ListArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let links = links::list(&self.common.repo)?;
        let text = if links.is_empty() { "No links.\n".to_owned() } else { render::links(&links) };
        self.common.print(&Links::of(&links), &text)
    }
}

/// Undo a link. Its two names are then never matched automatically
#[derive(clap::Args)]
#[command(after_help = "Example:\n  testdelta unlink 3fa2c1d0")]
pub struct UnlinkArgs {
    /// The link's id, as `testdelta links` shows it
    id: String,
    #[command(flatten)]
    common: Common,
}

impl UnlinkArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let link = links::unlink(&self.common.repo, &self.id)?;
        self.common.print(&Link::of(&link), &format!("Undid link {}. Commit {LINKS_PATH} to keep it so.\n", link.id()))
    }
}
