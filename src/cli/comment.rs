use std::path::PathBuf;
use std::process::ExitCode;

use crate::github::{Commenter, log, relay};

/// Post the report that a finished GitHub Actions run left, as the pull request's comment
///
/// Runs on workflow_run with a token that may write, and checks out nothing. The run's artifact is untrusted data.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  testdelta comment\n  testdelta comment --dry-run --report report.json")]
pub struct Args {
    /// The workflow whose runs make the report
    #[arg(long, value_name = "PATH", default_value = ".github/workflows/testdelta.yml")]
    workflow: String,
    /// Print the comment for this report, without the network
    #[arg(long, value_name = "FILE", requires = "dry_run")]
    report: Option<PathBuf>,
    #[command(flatten)]
    commenter: Commenter,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        log::guarded(|| match &self.report {
            Some(report) => relay::preview(&self.commenter, report),
            None => relay::relay(&self.commenter, self.workflow.trim_start_matches("./")),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
