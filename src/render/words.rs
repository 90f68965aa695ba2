//! The sentences that every format of the report shares.

use crate::model::{Finding, Message, Report, Topic, Version, counted, number, shown_name};

pub fn headline(report: &Report) -> String {
    match (report.tally.needing_a_look(), &report.accepted_by) {
        (0, _) if !report.caveats.is_empty() => "Tests: nothing needs a look in what was read".into(),
        (0, _) if !report.has_changes() => "Tests: no changes".into(),
        (0, _) => "Tests: nothing needs a look".into(),
        (count, Some(_)) => format!("Tests: {} accepted", counted(count, "finding")),
        (1, None) => "Tests: 1 needs a look".into(),
        (count, None) => format!("Tests: {} need a look", number(count)),
    }
}

/// "3 added, 0 removed, 2 edited, of 2,890".
pub fn totals(report: &Report) -> String {
    let always = [Topic::Added, Topic::Removed, Topic::Edited];
    let if_any = [Topic::Renamed, Topic::Moved, Topic::ReEnabled].into_iter().filter(|topic| report.count(*topic) > 0);
    let parts = always.into_iter().chain(if_any).map(|each| topic(each, report.count(each)));
    parts.chain(report.total.map(|total| format!("of {}", number(total)))).collect::<Vec<_>>().join(", ")
}

pub fn topic(topic: Topic, count: usize) -> String {
    let what = match topic {
        Topic::Added => "added",
        Topic::Removed => "removed",
        Topic::ReEnabled => "re-enabled",
        Topic::Edited => "edited",
        Topic::Renamed => "renamed",
        Topic::Moved => "moved",
        Topic::Reached if count == 1 => "reaches changed code",
        Topic::Reached => "reach changed code",
    };
    format!("{} {what}", number(count))
}

/// "`4f2a9c1` (the merge base with `main`)", or "the work tree".
pub fn version(version: &Version) -> Message {
    let Some(commit) = &version.commit else { return version.label.clone() };
    let short = Message::default().code(commit.get(..7).unwrap_or(commit));
    if version.label.is_empty() { short } else { short.text(" (").and(version.label.clone()).text(")") }
}

/// Whom a finding is about: "`orders › cancels`", "40 tests in `orders`", or nothing for a file.
pub fn subject(finding: &Finding) -> Message {
    let tests = counted(finding.tests.count, "test");
    match (finding.tests.count, finding.name.is_empty()) {
        (0, _) => Message::default(),
        (1, _) => Message::default().code(shown_name(&finding.name)),
        (_, true) => Message::new(tests),
        (_, false) => Message::new(format!("{tests} in ")).code(shown_name(&finding.name)),
    }
}

/// A finding on one line, not escaped, for where its location is given apart.
pub fn sentence(finding: &Finding) -> String {
    let subject = subject(finding);
    if subject.is_empty() { finding.message.to_string() } else { format!("{subject}: {}", finding.message) }
}
