//! The whole benchmark: `cargo bench -- [--only TEXT] [--peers DIR] REPOSITORY…`.
//! docs/measurements.md has the method and the figures.

mod action;
#[path = "../../src/allocator.rs"]
mod allocator;
mod baselines;
mod generated;
mod git;
mod measure;
mod peers;
mod repository;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
pub struct Options {
    /// Clones to measure at their HEAD. With none, only generated input is used
    repositories: Vec<PathBuf>,
    /// Measure only the rows whose name has this text. `|` parts alternatives
    #[arg(long, default_value = "")]
    only: String,
    /// A folder with `node_modules/find-test-names`. checkwash and pytest are looked for on PATH
    #[arg(long)]
    peers: Option<PathBuf>,
    /// Timed runs of each command
    #[arg(long, default_value_t = 7)]
    runs: usize,
    /// How many recent commits that touch tests are compared
    #[arg(long, default_value_t = 15)]
    commits: usize,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    // SAFETY: nothing has run yet.
    unsafe { allocator::share_with_tree_sitter() };
    if let Some(outcome) = baselines::run_if_asked() {
        return outcome;
    }
    let options = Options::parse();
    let bench = measure::Bench::new(&options)?;
    for path in &options.repositories {
        let project = repository::Project::open(&bench, path)?;
        project.measure(&bench)?;
        action::measure(&bench, &project)?;
        peers::measure(&bench, &project)?;
    }
    generated::measure(&bench)
}
