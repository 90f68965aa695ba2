use std::path::PathBuf;
use std::process::ExitCode;

use super::compare::FailOn;
use super::output;
use crate::compare;
use crate::github::analysis::{Analysis, Change, Job};
use crate::github::{Commenter, log};
use crate::model::Report;
use crate::wire::{self, ReportFile};

/// Report on the pull request, merge group or push of a GitHub Actions job
///
/// Writes the job summary, annotations and step outputs. It also writes the pull request's comment, when GITHUB_TOKEN
/// may.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  testdelta ci --report report.json --fail-on warning")]
pub struct Args {
    /// The repository, or any folder in it
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Write the report that `testdelta comment` reads
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Exit 1 on a finding of this level [default: error for a pull request, else never]
    #[arg(long, value_name = "LEVEL")]
    fail_on: Option<FailOn>,
    /// JUnit XML of a run of the head's tests, for the rule never-ran
    #[arg(long, value_name = "FILE.xml", num_args = 1..)]
    results: Vec<PathBuf>,
    /// The label with which a maintainer accepts the findings, in the run that setting it starts
    #[arg(long, value_name = "LABEL", default_value = "tests-accepted")]
    waiver_label: String,
    #[command(flatten)]
    commenter: Commenter,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        log::guarded(|| {
            let job = &Job::from_environment(&self.commenter)?;
            let Some(change) = job.change(&self.repo).inspect_err(|_| job.tell_failure())? else {
                return Ok(ExitCode::SUCCESS);
            };
            let options = compare::Options { dependencies: true, results: self.results.clone(), ..Default::default() };
            let finished = compare::with(&change.sides, &options, |comparison| {
                let analysis = self.record(job, &change, comparison.report).inspect_err(|_| job.tell_failure())?;
                let told = job.tell(&analysis, self.report.as_deref());
                job.comment(&analysis.report).and(told)?;
                // As `compare` does, so as not to wait for the scans to be freed.
                std::process::exit(self.gate(job, &analysis.report).code(&analysis.report).into())
            });
            finished.inspect_err(|_| job.tell_failure())?
        })
    }

    fn record(&self, job: &Job, change: &Change, report: Report) -> anyhow::Result<Analysis> {
        let analysis = job.adapt(change, report, &self.waiver_label)?;
        if let Some(path) = self.report.as_deref().filter(|_| !self.commenter.dry_run) {
            let file = ReportFile::new(&analysis.report, job.pull_request());
            output::write(Some(path), |out| wire::write_json(out, &file, false))?;
        }
        Ok(analysis)
    }

    fn gate(&self, job: &Job, report: &Report) -> FailOn {
        match self.fail_on {
            _ if report.accepted_by.is_some() => FailOn::Never,
            Some(chosen) => chosen,
            None if job.pull_request().is_some() => FailOn::Error,
            // What a reviewer accepted must neither drop out of the merge queue nor turn the default branch red.
            None => FailOn::Never,
        }
    }
}
