use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use super::output;
use super::progress::Spinner;
use super::revisions::RevisionArgs;
use crate::affected::{AffectedOptions, affected};
use crate::model::Affected;
use crate::render::affected::{command_line, table};
use crate::render::escape;
use crate::{paths, wire};

/// List the tests that a change can reach, added and edited ones included
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testdelta affected --why
  testdelta affected --format args | xargs npx vitest run
  testdelta affected main...HEAD --format args --runner pytest | xargs pytest")]
pub struct Args {
    #[command(flatten)]
    revisions: RevisionArgs,
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Show the chain from each test to the code that changed
    #[arg(long)]
    why: bool,
    /// Only the tests of this runner, as `scan` names it
    #[arg(long, value_name = "NAME")]
    runner: Option<String>,
    /// Only the tests below this folder of the repository, with arguments for a runner started there
    #[arg(long, value_name = "DIR")]
    within: Option<String>,
    /// Select whole files, for tests that rely on the ones before them
    #[arg(long)]
    whole_files: bool,
    /// Write to a file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "terminal")]
    Table,
    Json,
    /// The arguments that make the runner run these tests, quoted for a shell
    Args,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let spinner = Spinner::start("Following the change");
        let (_, sides) = self.revisions.resolve()?;
        let within = paths::join("", &self.within.unwrap_or_default());
        if !within.is_empty() && sides.head.below(&within).is_empty() {
            bail!(
                "the head has no folder `{}`. Give --within a path from the repository's root",
                escape::line(&within)
            );
        }
        let (why, whole_files, arguments) = (self.why, self.whole_files, self.format == Format::Args);
        let options = AffectedOptions { why, arguments, whole_files, runner: self.runner, within };
        let found = affected(&sides, &options)?;
        drop(spinner);
        if let Some(runner) = options.runner.filter(|_| found.total == 0) {
            bail!("no test here is run by `{}`. `testdelta scan` names the runners", escape::line(&runner));
        }
        let file = self.output.as_deref();
        match self.format {
            Format::Table => output::write(file, |out| table(out, &found))?,
            Format::Json => {
                output::write(file, |out| wire::write_json(out, &wire::affected::Document::of(&found), false))?
            }
            Format::Args => {
                let line = arguments_of_one_runner(&found, &options.within)?;
                output::write(file, |out| writeln!(out, "{line}"))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn arguments_of_one_runner(found: &Affected, within: &str) -> anyhow::Result<String> {
    if let Some(error) = found.unreadable.first() {
        let (file, why) = (escape::line(&error.file), escape::line(&error.message));
        bail!("the tests of {file} are not known, because {why}. Repair it, or run every test");
    }
    let (runner, arguments) = match Vec::from_iter(&found.arguments)[..] {
        [only] => only,
        [] => bail!("the head has no tests, so there is no runner to write arguments for"),
        ref several => {
            let names: Vec<_> = several.iter().map(|(runner, _)| &runner[..]).collect();
            bail!("these tests have several runners: {}. Choose one with --runner", names.join(", "));
        }
    };
    let from_within = |word: &String| match paths::below(within, word.trim_start_matches("./")) {
        Some(rest) if !within.is_empty() => format!("./{rest}"),
        _ => word.clone(),
    };
    Ok(command_line(runner, &arguments.iter().map(from_within).collect::<Vec<_>>()))
}
