//! The JSON of `affected`.

use serde::Serialize;

use super::record::Record;
use super::{SCHEMA_VERSION, Streamed, Tool, inventory};
use crate::model::{self, Affected, AffectedTest, Chain, Hop, Unfollowed};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    schema_version: u32,
    tool: Tool,
    summary: Summary,
    tests: Streamed<'a, AffectedTest, Entry<'a>>,
    unfollowed: Streamed<'a, Unfollowed, Place<'a>>,
    diagnostics: Streamed<'a, model::Diagnostic, inventory::Diagnostic>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    affected_count: usize,
    test_count: usize,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    cause: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Why<'a>>,
}

#[derive(Serialize)]
struct Why<'a> {
    side: &'static str,
    chain: Streamed<'a, Hop, Place<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place<'a> {
    relative_file_path: &'a str,
    line_start: u32,
    what: &'a str,
}

impl<'a> Document<'a> {
    pub fn of(affected: &'a Affected) -> Self {
        let place = |it: &'a Unfollowed| Place { relative_file_path: &it.file, line_start: it.line, what: &it.reason };
        Self {
            schema_version: SCHEMA_VERSION,
            tool: Tool::THIS,
            summary: Summary { affected_count: affected.tests.len(), test_count: affected.total },
            tests: Streamed(&affected.tests, Entry::of),
            unfollowed: Streamed(&affected.unfollowed, place),
            diagnostics: Streamed(&affected.unreadable, inventory::Diagnostic::of),
        }
    }
}

impl<'a> Entry<'a> {
    fn of(found: &'a AffectedTest) -> Self {
        let place = |hop: &'a Hop| Place { relative_file_path: &hop.file, line_start: hop.line, what: &hop.name };
        let why = |chain: &'a Chain| Why {
            side: if chain.is_in_base { "base" } else { "head" },
            chain: Streamed(&chain.hops, place),
        };
        Self { record: Record::of(&found.test), cause: found.cause.name(), why: found.chain.as_ref().map(why) }
    }
}
