//! The privileged half: turns a finished run's artifact into the comment. It checks out and runs nothing.

use std::fs::File;
use std::path::Path;

use anyhow::Context as _;

use super::api::Api;
use super::artifact::{self, Upload};
use super::commenter::{Commenter, Target};
use super::context::Host;
use super::log::{self, Severity};
use super::sticky::Draft;
use super::workflow_run::{self, WorkflowRun};
use crate::render::escape;
use crate::wire::ReportFile;

/// Prints the comment that a report on disk would give.
pub fn preview(commenter: &Commenter, path: &Path) -> anyhow::Result<()> {
    let read = || anyhow::Ok(ReportFile::parse(&artifact::read_capped(File::open(path)?)?)?);
    let file = read().with_context(|| format!("could not read the report {}", path.display()))?;
    let page = Host::from_environment().ok().map(|host| host.page());
    log::print(&commenter.body(&file.into_report(), page.as_deref(), None));
    Ok(())
}

/// Comments for the run in the event, which must be one of the file `workflow`.
pub fn relay(commenter: &Commenter, workflow: &str) -> anyhow::Result<()> {
    let host = &Host::from_environment()?;
    let run = WorkflowRun::from_environment(host, workflow)?;
    let pass = |reason: &str| {
        log::remark(&format!("Nothing to post for run {}: {reason}.", run.id));
        Ok(())
    };
    if let Some(reason) = run.reason_to_pass() {
        return pass(&reason);
    }
    let api = &Api::new(host, commenter.timeout())?;
    if run.was_run_again(api)? {
        return pass("it has been run again since");
    }
    let confirmed = run.pull_requests(api)?;
    if confirmed.is_empty() {
        return pass("no open pull request has its commit as the head");
    }

    let relay = Relay { commenter, host, api, run: &run, workflow };
    let name = commenter.key.artifact();
    let parsed = match artifact::download(api, run.id, &name)? {
        Upload::Json(json) => ReportFile::parse(&json).map_err(anyhow::Error::from),
        Upload::Unusable(error) => Err(error),
        Upload::Missing => {
            log::announce(Severity::Warning, &format!("Run {} left no artifact {name}. Its log says why.", run.id));
            return relay.mark_out_of_date(&confirmed);
        }
    };
    match parsed {
        Ok(file) => match file.pull_request.filter(|number| confirmed.contains(number)) {
            Some(number) => relay.post_report(number, file),
            None => pass("its report names no open pull request that has its commit as the head"),
        },
        Err(error) => {
            relay.mark_out_of_date(&confirmed)?;
            Err(error.context(format!("refused the artifact {name} of run {}", run.id)))
        }
    }
}

struct Relay<'a> {
    commenter: &'a Commenter,
    host: &'a Host,
    api: &'a Api<'a>,
    run: &'a WorkflowRun,
    workflow: &'a str,
}

impl Relay<'_> {
    fn post_report(&self, pull_request: u64, file: ReportFile) -> anyhow::Result<()> {
        let mut report = file.into_report();
        report.head.commit = Some(self.run.head_sha.clone());
        let doubt = workflow_run::may_change(self.api, pull_request, self.workflow)?.map(|how| {
            let workflow = escape::code(self.workflow);
            format!("**This report could be forged:** the pull request {how} {workflow}, the workflow that made it.")
        });
        self.post(&self.commenter.draft(self.target(pull_request), &report, self.host, doubt))
    }

    fn mark_out_of_date(&self, pull_requests: &[u64]) -> anyhow::Result<()> {
        let draft = |&number| self.commenter.out_of_date(self.target(number), self.host, Some(self.run.id));
        pull_requests.iter().map(draft).try_for_each(|draft| self.post(&draft))
    }

    fn target(&self, pull_request: u64) -> Target<'_> {
        Target { pull_request, head: &self.run.head_sha }
    }

    fn post(&self, draft: &Draft) -> anyhow::Result<()> {
        if self.commenter.dry_run {
            self.commenter.rehearse(draft);
            return Ok(());
        }
        Ok(self.commenter.post(self.api, draft)?)
    }
}
