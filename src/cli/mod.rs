//! The command line: one file for each command.

mod affected;
mod ci;
mod comment;
mod compare;
mod diff;
mod explain;
mod init;
mod links;
mod log;
mod mcp;
mod output;
mod progress;
mod results;
mod revisions;
mod scan;

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Parser, Subcommand};

pub use crate::memory::{count_parser_bytes, run_out};
use crate::rules::RULES;

/// Tells a reviewer what a change did to the tests
///
/// With no command, compares the work tree with the point where it left the default branch.
#[derive(Parser)]
#[command(name = "testdelta", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:\n  testdelta\n  testdelta --base main --format markdown")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compare: compare::Args,
}

#[derive(Subcommand)]
enum Command {
    Compare(compare::Args),
    Scan(scan::Args),
    Diff(diff::Args),
    Affected(affected::Args),
    Explain(explain::Args),
    Log(log::Args),
    Link(links::LinkArgs),
    Links(links::ListArgs),
    Unlink(links::UnlinkArgs),
    Results(results::Args),
    Init(init::Args),
    Ci(ci::Args),
    Comment(comment::Args),
    Mcp(mcp::Args),
    /// Print a shell's completion script
    #[command(after_help = "Examples:
  source <(testdelta completions bash)
  source <(testdelta completions zsh)
  testdelta completions fish | source")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// The exit status when a finding reached `--fail-on`.
const FINDINGS: u8 = 1;
/// The exit status when the command could not finish.
const UNFINISHED: u8 = 2;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::Compare(cli.compare)) {
        Command::Compare(args) => args.run(),
        Command::Scan(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::Affected(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Log(args) => args.run(),
        Command::Link(args) => args.run(),
        Command::Links(args) => args.run(),
        Command::Unlink(args) => args.run(),
        Command::Results(args) => args.run(),
        Command::Init(args) => args.run(),
        Command::Ci(args) => args.run(),
        Command::Comment(args) => args.run(),
        Command::Mcp(args) => args.run(),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::from(UNFINISHED)
    })
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = vec![];
    let rules = PossibleValuesParser::new(RULES.iter().map(|rule| rule.id));
    let cli =
        Cli::command().mut_subcommand("explain", |explain| explain.mut_arg("rule", |rule| rule.value_parser(rules)));
    // zsh would take a command's name for the range that may stand in its place, and complete nothing after it.
    let flags = cli.get_arguments().filter(|argument| !argument.is_positional());
    let mut command = clap::Command::new("testdelta")
        .version(env!("CARGO_PKG_VERSION"))
        .args(flags)
        .subcommands(cli.get_subcommands());
    clap_complete::generate(shell, &mut command, "testdelta", &mut script);
    output::write(None, |out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
