//! The unprivileged half: compares an event's revisions, and tells the job and, if it may, the pull request.

use std::path::Path;

use git2::Oid;

use super::annotations::{self, Annotation};
use super::api::Api;
use super::checkout::Checkout;
use super::client::Failure;
use super::commenter::{Commenter, Target, When};
use super::context::{self, Host};
use super::event::{Event, PullRequestEvent};
use super::lines::LineMap;
use super::log::{self, Severity};
use super::revisions::{self, NoBase, Revisions};
use super::sticky::Draft;
use crate::compare::Sides;
use crate::model::{Report, Revision, Topic};
use crate::render::{self, MarkdownOptions, words};
use crate::snapshot::Repository;

/// GitHub drops the whole of a summary that is larger than 1 MiB.
const SUMMARY_BYTES: usize = 1_000_000;

pub struct Job<'c> {
    host: Host,
    event: Event,
    commenter: &'c Commenter,
}

/// What the event is about, present in the clone.
pub struct Change {
    pub sides: Sides,
    repository: Repository,
    shown: Oid,
}

pub struct Analysis {
    pub report: Report,
    annotations: Vec<Annotation>,
}

impl<'c> Job<'c> {
    pub fn from_environment(commenter: &'c Commenter) -> anyhow::Result<Self> {
        Ok(Self { event: Event::from_environment()?, host: Host::from_environment()?, commenter })
    }

    pub fn pull_request(&self) -> Option<u64> {
        self.event.pull_request().map(|event| event.pull_request.number)
    }

    /// `None`, which the job is told, when the event has no base.
    pub fn change(&self, folder: &Path) -> anyhow::Result<Option<Change>> {
        let mut checkout = Checkout::open(folder, &self.host, self.commenter.timeout())?;
        let Revisions { base, head, shown } = match revisions::choose(&self.event, &mut checkout)? {
            Ok(revisions) => revisions,
            Err(NoBase(reason)) => {
                self.tell_unknown(&format!("There is no base to compare with: {reason}."))?;
                return Ok(None);
            }
        };
        checkout.fill(&[base, head, shown])?;
        let repository = checkout.repository().clone();
        Ok(Some(Change { sides: Sides::of_commits(&repository, Some(base), head)?, repository, shown }))
    }

    /// Fits the report on `change` to what a reviewer sees: the pushed commit's lines, and a maintainer's `label`.
    pub fn adapt(&self, change: &Change, mut report: Report, label: &str) -> anyhow::Result<Analysis> {
        report.head.commit = Some(change.shown.to_string());
        if !report.has_changes() {
            return Ok(Analysis { report, annotations: vec![] });
        }
        if report.tally.needing_a_look() > 0 {
            report.accepted_by = self.waiver(label);
        }
        let shown = change.repository.commit(change.shown)?;
        let mut merge_to_shown = LineMap::new(&change.sides.head, &shown);
        for location in report.locations_mut().filter(|location| location.revision == Revision::Head) {
            location.line = merge_to_shown.line(location).unwrap_or(location.line);
        }
        let annotations = annotations::of(&report, LineMap::new(&change.sides.base, &shown));
        Ok(Analysis { report, annotations })
    }

    /// Writes the log, the annotations, the summary and the outputs.
    pub fn tell(&self, Analysis { report, annotations }: &Analysis, file: Option<&Path>) -> anyhow::Result<()> {
        log::remark(&format!("{} ({})", words::headline(report), words::totals(report)));
        annotations.iter().for_each(if self.commenter.dry_run { Annotation::rehearse } else { Annotation::emit });
        let page = self.host.page();
        let options = MarkdownOptions { max_bytes: SUMMARY_BYTES, repository_url: Some(&page), notices: &[] };
        let outputs = [
            ("level", report.tally.highest().map_or("none", |level| level.word()).to_owned()),
            ("errors", report.tally.errors.to_string()),
            ("warnings", report.tally.warnings.to_string()),
            ("notes", report.tally.notes.to_string()),
            ("added", report.count(Topic::Added).to_string()),
            ("removed", report.count(Topic::Removed).to_string()),
            ("edited", report.count(Topic::Edited).to_string()),
            ("accepted-by", report.accepted_by.clone().unwrap_or_default()),
            ("report", file.map(|file| file.display().to_string()).unwrap_or_default()),
        ];
        self.write(&render::markdown(report, options), &outputs)
    }

    /// Brings the pull request's comment up to date, if there is a pull request and the token may.
    pub fn comment(&self, report: &Report) -> anyhow::Result<()> {
        let Some(event) = self.event.pull_request() else { return Ok(()) };
        self.post(event, &self.commenter.draft(target(event), report, &self.host, None))
    }

    /// Keeps an analysis that failed from looking clean. Its own error matters more than any here.
    pub fn tell_failure(&self) {
        let told = self.tell_unknown("The analysis could not finish. The job's log says why.");
        let posted = self.event.pull_request().map_or(Ok(()), |event| {
            self.post(event, &self.commenter.out_of_date(target(event), &self.host, context::run_id()))
        });
        for error in [told, posted].into_iter().filter_map(Result::err) {
            log::remark(&log::describe(&error));
        }
    }

    fn tell_unknown(&self, reason: &str) -> anyhow::Result<()> {
        log::remark(reason);
        self.write(&format!("**Tests: not compared**\n\n{reason}"), &[("level", "unknown".to_owned())])
    }

    fn write(&self, summary: &str, outputs: &[(&str, String)]) -> anyhow::Result<()> {
        if !self.commenter.dry_run {
            return context::add_to_summary(summary).and_then(|()| context::set_outputs(outputs));
        }
        let outputs: Vec<_> = outputs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        log::remark(&format!("Would set the outputs {}\nWould write the job summary:", outputs.join(" ")));
        log::print(summary);
        Ok(())
    }

    /// The maintainer who started this run by setting `label`. The triage role may set labels too, but not waive.
    fn waiver(&self, label: &str) -> Option<String> {
        let login = self.event.pull_request()?.labelled_by(label)?;
        let reason = match self.api().and_then(|api| Ok(api.may_push(login)?)) {
            Ok(true) => return Some(login.to_owned()),
            Ok(false) => format!("{login} has no write access"),
            Err(error) => format!("the access of {login} is unknown: {}", log::describe(&error)),
        };
        log::announce(Severity::Warning, &format!("The label {label} accepts nothing, as {reason}."));
        None
    }

    fn api(&self) -> anyhow::Result<Api<'_>> {
        Api::new(&self.host, self.commenter.timeout())
    }

    fn post(&self, event: &PullRequestEvent, draft: &Draft) -> anyhow::Result<()> {
        if self.commenter.dry_run {
            self.commenter.rehearse(draft);
            return Ok(());
        }
        let refusal = match context::token().map(|_| self.api()).transpose()? {
            None => "GITHUB_TOKEN is not set".to_owned(),
            Some(api) => match self.commenter.post(&api, draft) {
                Err(refusal @ Failure::Forbidden { .. }) => refusal.to_string(),
                posted => return Ok(posted?),
            },
        };
        let run = context::run_id().map(|run| format!(", at {}", self.host.run_page(run))).unwrap_or_default();
        let place = format!("The report is in the job summary{run}");
        if self.commenter.when == When::Never {
            log::remark(&format!("This job may not comment. {place}"));
        } else if event.is_untrusted() {
            let advice = "`testdelta init` adds a workflow that comments for forks and Dependabot";
            log::announce(Severity::Notice, &format!("This run's token may not comment; {advice}. {place}"));
        } else {
            log::announce(Severity::Warning, &format!("No comment: {refusal}. {place}"));
        }
        Ok(())
    }
}

fn target(event: &PullRequestEvent) -> Target<'_> {
    Target { pull_request: event.pull_request.number, head: &event.pull_request.head.sha }
}
