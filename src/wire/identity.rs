//! The JSON of `log` and `links`.

use serde::Serialize;

use super::inventory::Link;
use super::record::Record;
use crate::model;

#[derive(Serialize)]
pub struct Log<'a> {
    /// Newest first.
    events: Vec<Event<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Event<'a> {
    commit: &'a str,
    author: &'a str,
    date: &'a str,
    message: &'a str,
    is_cut_off: bool,
    kinds: Vec<&'static str>,
    r#match: Option<&'static str>,
    before: Option<Record<'a>>,
    after: Option<Record<'a>>,
}

impl<'a> Log<'a> {
    pub fn of(events: &'a [model::Event]) -> Self {
        let event = |model::Event { commit, kinds, evidence, before, after }: &'a model::Event| Event {
            commit: &commit.id,
            author: &commit.author,
            date: &commit.date,
            message: &commit.message,
            is_cut_off: commit.is_cut_off,
            kinds: kinds.names(),
            r#match: evidence.as_ref().map(|evidence| evidence.by.name()),
            before: before.as_ref().map(Record::of),
            after: after.as_ref().map(Record::of),
        };
        Self { events: events.iter().map(event).collect() }
    }
}

#[derive(Serialize)]
pub struct Links {
    links: Vec<Link>,
}

impl Links {
    pub fn of(links: &[model::Link]) -> Self {
        Self { links: links.iter().map(Link::of).collect() }
    }
}
