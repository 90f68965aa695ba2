use std::path::PathBuf;
use std::process::ExitCode;

use super::output;
use super::progress::Spinner;
use crate::{history, render, wire};

/// Follow one test back through renames, moves and skips
#[derive(clap::Args)]
#[command(after_help = "Example:\n  testdelta log 'src/cart.test.ts > cart > adds an item'")]
pub struct Args {
    /// A present or former full name (`file > suite > title`), an id, or the end of a name
    name: String,
    /// The commit to start from
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    rev: String,
    #[command(flatten)]
    common: Common,
}

/// The flags of every command about a test's identity.
#[derive(clap::Args)]
pub(super) struct Common {
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub repo: PathBuf,
    #[arg(long, value_enum, default_value = "terminal")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Terminal,
    Json,
}

impl Common {
    pub fn print(&self, json: &impl serde::Serialize, text: &str) -> anyhow::Result<ExitCode> {
        output::write(None, |out| match self.format {
            Format::Json => wire::write_json(out, json, false),
            Format::Terminal => out.write_all(&output::fitted(None, text.to_owned())),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let spinner = Spinner::start("Reading the history");
        let events = history::log(&self.common.repo, &self.rev, &self.name)?;
        drop(spinner);
        self.common.print(&wire::identity::Log::of(&events), &render::history(&events))
    }
}
