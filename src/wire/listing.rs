//! The other shapes of an inventory: JSON Lines, and records cut down to some of their keys.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use super::fields::Members;
use super::inventory::Document;
use super::record::Record;
use super::{Written, write_json};
use crate::model::{Inventory, Test};
use crate::workers::on_workers;

/// How many records are in memory as text at once. With its dependencies, one can be 100 KB.
const BATCH: usize = 256;

/// What of an inventory is written, and how it came to be narrowed.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub inventory: &'a Inventory,
    /// The filters that its tests passed, as they were given.
    pub filters: &'a [String],
    /// When not empty, each test has only these keys and its id.
    pub fields: &'a [String],
}

/// The keys that a test's record can have.
pub fn record_keys() -> Vec<String> {
    let schema = schemars::schema_for!(Record<'_>);
    schema
        .get("properties")
        .and_then(|keys| keys.as_object())
        .into_iter()
        .flat_map(|keys| keys.keys())
        .cloned()
        .collect()
}

#[derive(Serialize)]
struct Line<T> {
    r#type: &'static str,
    #[serde(flatten)]
    record: T,
}

impl<'a> Listing<'a> {
    fn document(self, pretty: bool) -> Document<'a, Records<'a>> {
        let mut document = Document::listing(self.inventory, Records { listing: self, pretty });
        document.heading.options.filters = self.filters.to_vec();
        document.heading.fields = self.fields;
        document
    }

    /// Each test's compact JSON, made on all cores a batch at a time.
    fn written<T: Serialize>(self, shape: fn(Picked<'a>) -> T) -> impl Iterator<Item = Written> {
        let write = move |test| Written::of(&shape(Picked { test, fields: self.fields }));
        self.inventory
            .tests
            .chunks(BATCH)
            .flat_map(move |tests| on_workers(|| tests.par_iter().map(write).collect::<Vec<_>>()))
    }

    pub fn write_json(self, out: &mut dyn Write, pretty: bool) -> io::Result<()> {
        write_json(out, &self.document(pretty), pretty)
    }

    /// One object a line, each with its `type` first.
    pub fn write_lines(self, out: &mut dyn Write) -> io::Result<()> {
        fn lines<T: Serialize>(
            out: &mut dyn Write,
            r#type: &'static str,
            all: impl IntoIterator<Item = T>,
        ) -> io::Result<()> {
            all.into_iter().try_for_each(|record| write_json(out, &Line { r#type, record }, false))
        }
        let Document { heading, summary, files, suites, uncollected, links, diagnostics, .. } = self.document(false);
        lines(out, "inventory", [heading])?;
        lines(out, "file", files)?;
        lines(out, "suite", suites.0.iter().map(suites.1))?;
        self.written(|record| Line { r#type: "test", record }).try_for_each(|line| write_json(out, &line, false))?;
        lines(out, "uncollected", uncollected.0.iter().map(uncollected.1))?;
        lines(out, "link", links)?;
        lines(out, "diagnostic", diagnostics)?;
        lines(out, "summary", [summary])
    }
}

struct Records<'a> {
    listing: Listing<'a>,
    pretty: bool,
}

impl Serialize for Records<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Listing { inventory, fields, .. } = self.listing;
        match self.pretty {
            true => serializer.collect_seq(inventory.tests.iter().map(|test| Picked { test, fields })),
            false => serializer.collect_seq(self.listing.written(|record| record)),
        }
    }
}

struct Picked<'a> {
    test: &'a Test,
    fields: &'a [String],
}

impl Serialize for Picked<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = Record::of(self.test);
        if self.fields.is_empty() {
            return record.serialize(serializer);
        }
        let json = serde_json::to_string(&record.for_fields(self.fields)).map_err(serde::ser::Error::custom)?;
        let members = Members::of(&json).0.into_iter().map(|(key, value)| (key.0, value));
        serializer.collect_map(members.filter(|(key, _)| key == "id" || self.fields.iter().any(|field| field == key)))
    }
}
