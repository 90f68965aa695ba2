//! The events that `ci` runs on.

use anyhow::bail;
use serde::Deserialize;

use super::api::{Branch, User};
use super::context;

pub enum Event {
    PullRequest(PullRequestEvent),
    MergeGroup(MergeGroup),
    Push(Push),
}

#[derive(Deserialize)]
pub struct PullRequestEvent {
    action: Option<String>,
    pub pull_request: PullRequest,
    label: Option<Label>,
    sender: Option<User>,
}

#[derive(Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub base: Branch,
    pub head: Branch,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
pub struct MergeGroup {
    pub base_sha: String,
    pub head_sha: String,
}

#[derive(Deserialize)]
pub struct Push {
    pub before: String,
    pub after: String,
    #[serde(default)]
    pub forced: bool,
}

impl Event {
    pub fn from_environment() -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct MergeGroupEvent {
            merge_group: MergeGroup,
        }
        Ok(match context::required("GITHUB_EVENT_NAME")?.as_str() {
            "pull_request" => Self::PullRequest(context::payload()?),
            "merge_group" => Self::MergeGroup(context::payload::<MergeGroupEvent>()?.merge_group),
            "push" => Self::Push(context::payload()?),
            other => bail!(
                "`ci` runs on pull_request, merge_group and push, not on {other}. \
                 `testdelta init` writes workflows that also serve forks"
            ),
        })
    }

    pub fn pull_request(&self) -> Option<&PullRequestEvent> {
        if let Self::PullRequest(event) = self { Some(event) } else { None }
    }
}

impl PullRequestEvent {
    /// Who started this very run by setting `label`. GitHub takes no account of a label's case.
    pub fn labelled_by(&self, label: &str) -> Option<&str> {
        let is_set = self.action.as_deref() == Some("labeled")
            && self.label.as_ref().is_some_and(|set| set.name.to_lowercase() == label.to_lowercase());
        Some(&self.sender.as_ref().filter(|_| is_set)?.login)
    }

    /// Whether GitHub itself makes the token read-only, as it does for a fork and for Dependabot.
    pub fn is_untrusted(&self) -> bool {
        let PullRequest { base, head, .. } = &self.pull_request;
        !head.repo.as_ref().zip(base.repo.as_ref()).is_some_and(|(head, base)| head.is(base))
            || self.sender.as_ref().is_some_and(|sender| sender.login == "dependabot[bot]")
    }
}
