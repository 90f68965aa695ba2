//! The finished run that `comment` speaks for, and the pull requests that GitHub confirms for it.

use anyhow::{bail, ensure};
use serde::Deserialize;

use super::api::{Api, Repository};
use super::client::Failure;
use super::context::{self, Host};

/// GitHub lists no more of a pull request's files.
const LISTED_FILES: usize = 3_000;

#[derive(Deserialize)]
pub struct WorkflowRun {
    pub id: u64,
    pub head_sha: String,
    event: String,
    path: String,
    status: Option<String>,
    conclusion: Option<String>,
    run_attempt: Option<u64>,
    head_branch: Option<String>,
    /// `None` once a fork is deleted.
    head_repository: Option<Repository>,
    repository: Repository,
}

impl WorkflowRun {
    /// The run in the event. It is an error unless `workflow` made it, in this repository.
    pub fn from_environment(host: &Host, workflow: &str) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Payload {
            workflow_run: WorkflowRun,
            repository: Option<Repository>,
        }
        let event = context::required("GITHUB_EVENT_NAME")?;
        ensure!(event == "workflow_run", "`comment` runs on workflow_run, not on {event}. Use `ci` there");
        let Payload { workflow_run: run, repository } = context::payload()?;

        let id = context::variable("GITHUB_REPOSITORY_ID").and_then(|id| id.parse().ok());
        let ours = Repository { id: id.or(repository.and_then(|it| it.id)), full_name: Some(host.repository.clone()) };
        ensure!(run.repository.is(&ours), "run {} belongs to another repository than {}", run.id, host.repository);
        // Workflows are matched by name, which a pull request can give to any file.
        if !run.is_of(workflow) {
            bail!("run {} is of {}, not of {workflow}. If that is right, name it with --workflow", run.id, run.path);
        }
        Ok(run)
    }

    /// Why this run has nothing to say about a pull request. One that failed has: findings fail the job.
    pub fn reason_to_pass(&self) -> Option<String> {
        if self.event != "pull_request" {
            return Some(format!("it was started by {}, not by a pull request", self.event));
        }
        match self.conclusion.as_deref().filter(|_| self.status.as_deref().is_none_or(|status| status == "completed")) {
            None => Some("it has not completed".to_owned()),
            Some(conclusion @ ("cancelled" | "skipped")) => Some(format!("it was {conclusion}")),
            Some(_) => None,
        }
    }

    pub fn was_run_again(&self, api: &Api) -> Result<bool, Failure> {
        Ok(api.latest_attempt(self.id)?.zip(self.run_attempt).is_some_and(|(latest, ours)| latest > ours))
    }

    /// The open pull requests whose head is this run's. The event's own list is empty for a fork.
    pub fn pull_requests(&self, api: &Api) -> Result<Vec<u64>, Failure> {
        let head = || {
            let repository = self.head_repository.as_ref()?;
            let (owner, _) = repository.full_name.as_deref()?.split_once('/')?;
            Some((repository, format!("{owner}:{}", self.head_branch.as_ref()?)))
        };
        let Some((repository, branch)) = head() else { return Ok(vec![]) };
        let mut open = api.open_pull_requests(&branch)?;
        open.retain(|it| it.head.sha == self.head_sha && it.head.repo.as_ref().is_some_and(|its| its.is(repository)));
        Ok(open.iter().map(|pull_request| pull_request.number).collect())
    }

    /// Some runs' paths end in `@ref`, but `testdelta.yml@x.yml` is another workflow's file.
    fn is_of(&self, workflow: &str) -> bool {
        let is_ref = |rest: &str| rest.starts_with('@') && !rest.ends_with(".yml") && !rest.ends_with(".yaml");
        self.path.strip_prefix(workflow).is_some_and(|rest| rest.is_empty() || is_ref(rest))
    }
}

/// How to say that a pull request changes `workflow`, or has so many files that it could hide that.
pub fn may_change(api: &Api, pull_request: u64, workflow: &str) -> Result<Option<&'static str>, Failure> {
    let files = api.changed_files(pull_request)?;
    let mut paths = files.iter().flat_map(|file| std::iter::once(&file.filename).chain(&file.previous_filename));
    if paths.any(|path| path == workflow) {
        return Ok(Some("changes"));
    }
    Ok((files.len() >= LISTED_FILES).then_some("has too many files to tell whether it changes"))
}
