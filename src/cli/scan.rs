use std::path::PathBuf;
use std::process::ExitCode;

use super::output;
use crate::model::ScanOptions;
use crate::scan::Source;
use crate::wire;

/// List the tests of one revision
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  testdelta scan\n  testdelta scan --rev main --format json --output base.json")]
pub struct Args {
    /// Read exactly the files that match, whatever the runner's configuration says
    globs: Vec<String>,
    /// A folder of the repository, or a plain folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The commit to read [default: the work tree]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    /// Indent JSON
    #[arg(long)]
    pretty: bool,
    /// Write to a file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do not work out which code each test reaches
    #[arg(long)]
    no_dependencies: bool,
    /// List each row of a literal table or loop as a test of its own
    #[arg(long)]
    expand_cases: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let options = ScanOptions {
            dependencies: !self.no_dependencies,
            expand_cases: self.expand_cases,
            globs: self.globs,
            ..ScanOptions::default()
        };
        let inventory = Source::open(&self.repo, self.rev.as_deref())?.inventory(&options);
        let document = wire::inventory::Document::of(&inventory);
        output::write(self.output.as_deref(), |out| wire::write_json(out, &document, self.pretty))?;
        Ok(ExitCode::SUCCESS)
    }
}
