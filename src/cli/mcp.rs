use std::path::PathBuf;
use std::process::ExitCode;

/// Serve the commands to a coding agent, over standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example, as an entry in an MCP client's list of servers:
  \"testdelta\": { \"command\": \"testdelta\", \"args\": [\"mcp\"] }")]
pub struct Args {
    /// The repository that every tool works on
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        crate::mcp::serve(self.repo)?;
        Ok(ExitCode::SUCCESS)
    }
}
