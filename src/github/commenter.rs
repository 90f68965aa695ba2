//! What the comment says and when there is one: the part that both halves share.

use std::time::Duration;

use super::api::Api;
use super::client::Failure;
use super::context::Host;
use super::log::{self, Severity};
use super::sticky::{self, Draft, Key, Outcome};
use crate::limits::COMMENT_BYTES;
use crate::model::Report;
use crate::render::{self, MarkdownOptions, escape};

/// When a comment is created.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum When {
    /// There is a warning or an error
    Findings,
    /// Any test changed
    Changes,
    Always,
    Never,
}

#[derive(clap::Args)]
pub struct Commenter {
    /// When to create a comment. One that exists is always brought up to date
    #[arg(long = "comment", value_name = "WHEN", default_value = "findings")]
    pub when: When,
    /// Tells apart the comments and artifacts of a matrix's jobs
    #[arg(long, default_value = "", hide_default_value = true)]
    pub key: Key,
    /// Print what would be written, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// How long one call to GitHub may take
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

/// A pull request at one of its commits.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub pull_request: u64,
    pub head: &'a str,
}

impl Commenter {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }

    /// `doubt` is our own Markdown about the report itself.
    pub(super) fn body(&self, report: &Report, repository_url: Option<&str>, doubt: Option<String>) -> String {
        let options = MarkdownOptions { max_bytes: COMMENT_BYTES, repository_url, notices: doubt.as_slice() };
        format!("{}\n{}", self.key.marker(), render::markdown(report, options))
    }

    pub(super) fn draft(&self, target: Target, report: &Report, host: &Host, doubt: Option<String>) -> Draft {
        // A forger would make the report clean, so a doubt counts as a finding.
        let needs_a_look = report.tally.needing_a_look() > 0 || doubt.is_some();
        let may_create = match self.when {
            When::Findings => needs_a_look,
            When::Changes => needs_a_look || report.has_changes(),
            When::Always => true,
            When::Never => false,
        };
        target.draft(self.body(report, Some(&host.page()), doubt), may_create)
    }

    /// Replaces a report that must not stand for a commit that has none.
    pub(super) fn out_of_date(&self, target: Target, host: &Host, run: Option<u64>) -> Draft {
        let commit = escape::code(target.head.get(..7).unwrap_or(target.head));
        let run = run.map_or_else(|| "The run".to_owned(), |run| format!("[The run]({})", host.run_page(run)));
        let text = format!("{run} for {commit} left no usable report, so what it does to the tests is unknown.");
        target.draft(format!("{}\n**Tests: this report is out of date**\n\n{text}\n", self.key.marker()), false)
    }

    pub(super) fn rehearse(&self, draft: &Draft) {
        let verb = if draft.may_create { "create or update" } else { "not create, but would update," };
        log::remark(&format!("Would {verb} the comment on pull request {}:", draft.pull_request));
        log::print(&draft.body);
    }

    pub(super) fn post(&self, api: &Api, draft: &Draft) -> Result<(), Failure> {
        let outcome = match sticky::publish(api, draft) {
            Ok(Outcome::Created) => "created the comment",
            Ok(Outcome::Updated) => "updated the comment",
            Ok(Outcome::Unchanged) => "the comment is up to date",
            Ok(Outcome::NotNeeded) => "no comment is needed",
            Ok(Outcome::Superseded) => "it has a newer commit, whose run will comment",
            Err(locked @ Failure::Locked) => {
                log::announce(Severity::Notice, &format!("No comment, as {locked}. The job summary has the report."));
                return Ok(());
            }
            Err(failure) => return Err(failure),
        };
        log::remark(&format!("Pull request {}: {outcome}.", draft.pull_request));
        Ok(())
    }
}

impl Target<'_> {
    fn draft(self, body: String, may_create: bool) -> Draft {
        Draft { pull_request: self.pull_request, head: self.head.to_owned(), body, may_create }
    }
}
