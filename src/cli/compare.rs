use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::progress::Spinner;
use super::revisions::RevisionArgs;
use super::{FINDINGS, output};
use crate::compare::{self, Comparison};
use crate::model::{Level, Report};
use crate::render::{self, MarkdownOptions, TerminalOptions};
use crate::{limits, wire};

/// Report what a change did to the tests
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testdelta compare main...HEAD --format markdown
  testdelta compare --base HEAD --staged --changed-only --fail-on warning")]
pub struct Args {
    #[command(flatten)]
    revisions: RevisionArgs,
    /// Read only the changed test files and those whose helpers changed: quick, for commit hooks
    #[arg(long)]
    changed_only: bool,
    /// Do not work out which tests reach changed code
    #[arg(long)]
    no_dependencies: bool,
    /// JUnit XML of a run of the head, to report new and edited tests that never ran
    #[arg(long, value_name = "FILE.xml", num_args = 1..)]
    results: Vec<PathBuf>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List every test, where a terminal shows ten of each list and Markdown what fits a comment
    #[arg(long)]
    all: bool,
    /// Indent JSON and SARIF
    #[arg(long)]
    pretty: bool,
    /// Write to this file, whole or not at all
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The level of finding at which to exit with status 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "error")]
    fail_on: FailOn,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Terminal,
    Markdown,
    Json,
    Sarif,
    Html,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Never,
}

impl FailOn {
    pub fn code(self, report: &Report) -> u8 {
        match (self, report.tally.highest()) {
            (Self::Error | Self::Warning, Some(Level::Error)) | (Self::Warning, Some(Level::Warning)) => FINDINGS,
            _ => 0,
        }
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let spinner = Spinner::start("Comparing the tests");
        let (repository, sides) = self.revisions.resolve()?;
        let advice = self.revisions.advice(&repository, &sides);
        let options = compare::Options {
            dependencies: !self.no_dependencies,
            changed_only: self.changed_only,
            results: self.results.clone(),
        };
        compare::with(&sides, &options, |comparison| {
            drop(spinner);
            output::write(self.output.as_deref(), |out| self.render(&comparison, advice, out))?;
            // Freeing two scans takes longer than writing the report.
            std::process::exit(self.fail_on.code(&comparison.report).into())
        })?
    }

    fn render(&self, comparison: &Comparison<'_>, advice: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
        let (Comparison { base, head, diff, report }, file) = (comparison, self.output.as_deref());
        let max_bytes = if self.all { usize::MAX } else { limits::COMMENT_BYTES };
        let markdown = MarkdownOptions { max_bytes, ..MarkdownOptions::default() };
        let terminal = TerminalOptions { colour: output::wants_colour(file), all: self.all };
        match self.format {
            Format::Terminal => {
                out.write_all(&output::fitted(file, render::terminal(report, terminal) + advice.unwrap_or_default()))
            }
            Format::Markdown => out.write_all(render::markdown(report, markdown).as_bytes()),
            Format::Html => out.write_all(render::html(report, markdown).as_bytes()),
            Format::Sarif => wire::write_json(out, &render::sarif(report), self.pretty),
            Format::Json => {
                wire::write_json(out, &wire::comparison::Comparison::of(diff, base, head, report), self.pretty)
            }
        }
    }
}
