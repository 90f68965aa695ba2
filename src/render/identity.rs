//! A test's history and a list of links, for a terminal.

use super::escape;
use super::inventory::why;
use crate::model::{Event, Kind, Link, Listed};

pub fn history(events: &[Event]) -> String {
    let latest = events.first().and_then(|event| event.after.as_ref().or(event.before.as_ref()));
    let mut lines = vec![latest.map(Listed::name).unwrap_or_default()];
    for event in events {
        let commit = &event.commit;
        let (id, day) = (&commit.id[..10], commit.date.split('T').next().unwrap_or_default());
        let subject = commit.message.lines().next().unwrap_or_default();
        lines.extend([String::new(), format!("{id}  {day}  {}: {subject}", commit.author)]);
        lines.extend(event.kinds.iter().filter_map(|kind| happening(event, kind)).map(|what| format!("  {what}")));
    }
    shown(lines)
}

/// `None` for a kind that another of the same event already tells.
fn happening(event: &Event, kind: Kind) -> Option<String> {
    let (before, after) = (event.before.as_ref(), event.after.as_ref());
    let with_cause = |what: &str| match after.map(why).filter(|why| !why.is_empty()) {
        Some(why) => format!("{what} ({why})"),
        None => what.to_owned(),
    };
    let is_switched = event.kinds.has(Kind::NewlySkipped) || event.kinds.has(Kind::ReEnabled);
    Some(match kind {
        Kind::Added if event.commit.is_cut_off => "Already there where this shallow clone begins".into(),
        Kind::Added if after?.state().is_off() => with_cause("Added, turned off"),
        Kind::Added => "Added".into(),
        Kind::Removed => "Deleted".into(),
        Kind::Moved => format!("Moved from {}", before?.file),
        Kind::Renamed => format!("Renamed from {}", before?.full_name()),
        Kind::BodyChanged => "Edited".into(),
        Kind::NewlySkipped => with_cause("Turned off"),
        Kind::ReEnabled if after?.state().is_off() => with_cause("Turned on, but still skipped"),
        Kind::ReEnabled => "Turned on again".into(),
        Kind::StateChanged if !is_switched => with_cause(&format!("Marked {}", after?.state().name())),
        Kind::TagsChanged if after?.tags.is_empty() => "Tags removed".into(),
        Kind::TagsChanged => format!("Tagged {}", after?.tags.join(" ")),
        Kind::MetadataChanged if before?.focus.is_none() && after?.focus.is_some() => "Focused".into(),
        Kind::MetadataChanged if event.kinds.iter().count() == 1 => with_cause("Options changed"),
        _ => return None,
    })
}

pub fn links(links: &[Link]) -> String {
    let rows = |link: &Link| {
        let reason = format!("          because {}", link.reason);
        [format!("{}  {}", link.id(), link.from), format!("          into {}", link.into), reason]
    };
    shown(links.iter().flat_map(rows))
}

fn shown(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| escape::line(&line) + "\n").collect()
}
