use std::path::PathBuf;
use std::process::ExitCode;

use super::output;
use super::progress::Spinner;
use crate::config::Policy;
use crate::model::{Inventory, ScanOptions};
use crate::results::Results;
use crate::scan::Source;
use crate::{render, wire};

/// Join JUnit XML results to the declared tests
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  testdelta results junit.xml\n  testdelta results reports/*.xml --format json")]
pub struct Args {
    /// The reports of a run, or of all its shards
    #[arg(required = true, value_name = "FILE.xml")]
    files: Vec<PathBuf>,
    /// A folder of the repository, or a plain folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The commit that was tested [default: the work tree]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// How to write the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Indent JSON
    #[arg(long)]
    pretty: bool,
    /// Write to this file, whole or not at all
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Terminal,
    Json,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let results = Results::read(&self.files)?;
        let source = Source::open(&self.repo, self.rev.as_deref())?;
        let repository = source.key();
        if repository.is_none() {
            output::warning(
                "the tests have no repository in their key. Add an `origin` remote or set TESTDELTA_REPOSITORY",
            );
        }
        let spinner = Spinner::start("Reading the tests");
        let discovery = Policy::of(&source.snapshot)?.discovery();
        source.scan(&ScanOptions { dependencies: false, discovery, ..ScanOptions::default() }, |scan| {
            let inventory = Inventory { repository, ..scan.inventory() };
            let runs = results.join(scan, &inventory.tests);
            drop(spinner);
            output::write(self.output.as_deref(), |out| match self.format {
                Format::Terminal => {
                    out.write_all(&output::fitted(self.output.as_deref(), render::results(&inventory, &runs)))
                }
                Format::Json => wire::write_json(out, &wire::results::Results::of(&inventory, &runs), self.pretty),
            })
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
