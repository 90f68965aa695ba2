//! Answers that fit an agent's context: short records, and lists in pages.

use serde_json::{Value, json};

use crate::model::{
    Affected, AffectedTest, Diagnostic, Entry, Event, Finding, Inventory, Link, Listed, Listing, Report, Test,
    Unfollowed,
};
use crate::render::{escape, words};
use crate::wire;

/// A page ends with the item that passes this size.
const PAGE_BYTES: usize = 24_000;
/// How many items of a list that is not paged are given, and how much of any text.
const SAMPLE: usize = 10;
const TEXT_CHARS: usize = 500;
const ERROR_CHARS: usize = 4_000;

pub fn report(report: &Report, offset: usize) -> Value {
    let topic = |(topic, listing): &(_, Listing)| json!({ "summary": words::topic(*topic, listing.count), "tests": entries(listing) });
    let about = json!({
        "summary": format!("{}. {}", words::headline(report), words::totals(report)),
        "base": words::version(&report.base).to_string(),
        "head": words::version(&report.head).to_string(),
        "errors": report.tally.errors,
        "warnings": report.tally.warnings,
        "notes": report.tally.notes,
        "caveats": sample(&report.caveats, |caveat| caveat.to_string().into()),
        "changes": sample(&report.changes, topic),
    });
    paged(about, "findings", &report.findings, offset, finding)
}

pub fn inventory(inventory: &Inventory, offset: usize) -> Value {
    paged(json!({ "diagnostics": sample(&inventory.diagnostics, diagnostic) }), "tests", &inventory.tests, offset, test)
}

pub fn affected(affected: &Affected, offset: usize) -> Value {
    let unfollowed = |at: &Unfollowed| format!("{}:{}: {}", at.file, at.line, at.reason).into();
    let about = json!({
        "outOf": affected.total,
        "unfollowed": sample(&affected.unfollowed, unfollowed),
        "diagnostics": sample(&affected.unreadable, diagnostic),
    });
    paged(about, "tests", &affected.tests, offset, |found: &AffectedTest| {
        let mut record = test(&found.test);
        record["cause"] = found.cause.name().into();
        if let Some(chain) = &found.chain {
            // The end of a chain is the change.
            let last = &chain.hops[chain.hops.len().saturating_sub(SAMPLE)..];
            record["why"] = sample(last, |hop| format!("{}:{} {}", hop.file, hop.line, hop.name).into());
        }
        record
    })
}

pub fn events(events: &[Event], offset: usize) -> Value {
    paged(json!({}), "events", events, offset, |Event { commit, kinds, before, after, .. }| {
        json!({
            "commit": commit.id, "author": commit.author, "date": commit.date, "message": commit.message,
            "isCutOff": commit.is_cut_off, "kinds": kinds.names(),
            "before": before.as_ref().map(test), "after": after.as_ref().map(test),
        })
    })
}

pub fn links(links: &[Link], offset: usize) -> Value {
    paged(json!({}), "links", links, offset, link)
}

pub fn link(link: &Link) -> Value {
    shortened(json!(wire::inventory::Link::of(link)))
}

pub fn error(why: &str) -> String {
    escape::cut(why, ERROR_CHARS)
}

fn finding(finding: &Finding) -> Value {
    json!({
        "rule": finding.rule,
        "level": finding.level.word(),
        "message": finding.message.to_string(),
        "location": format!("{}:{}", finding.location.file, finding.location.line),
        "testCount": finding.tests.count,
        "tests": entries(&finding.tests),
    })
}

fn entries(listing: &Listing) -> Value {
    sample(&listing.entries, |Entry { name, location, remark, .. }| {
        let name = format!("{} > {}", location.file, name.join(" > "));
        if remark.is_empty() { name } else { format!("{name} ({remark})") }.into()
    })
}

fn test(test: &Test) -> Value {
    let mut record = json!({ "id": test.id.to_string(), "name": test.name(), "line": test.span.line_start, "state": test.state().name() });
    let guard = test.deciding_guard();
    let condition = guard.and_then(|guard| Some(&guard.condition.as_ref()?.text));
    for (key, text) in [("condition", condition), ("reason", guard.and_then(|guard| guard.reason.as_ref()))] {
        if let Some(text) = text {
            record[key] = text.as_str().into();
        }
    }
    record
}

fn diagnostic(found: &Diagnostic) -> Value {
    format!("{}:{}: {}", found.file, found.line.unwrap_or(1), found.message).into()
}

fn sample<T>(items: &[T], write: impl Fn(&T) -> Value) -> Value {
    items.iter().take(SAMPLE).map(write).collect()
}

/// `about`, with one page of `items` under `key`, their `count`, and `nextOffset` when there are more.
fn paged<T>(about: Value, key: &str, items: &[T], offset: usize, write: impl Fn(&T) -> Value) -> Value {
    let (mut answer, mut page, mut bytes) = (shortened(about), vec![], 0);
    for (index, item) in items.iter().enumerate().skip(offset) {
        if bytes > PAGE_BYTES {
            answer["nextOffset"] = index.into();
            break;
        }
        let value = shortened(write(item));
        bytes += value.to_string().len();
        page.push(value);
    }
    answer["count"] = items.len().into();
    answer[key] = page.into();
    answer
}

fn shortened(value: Value) -> Value {
    match value {
        Value::String(text) => escape::cut(&text, TEXT_CHARS).into(),
        Value::Array(items) => items.into_iter().map(shortened).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, shortened(value))).collect(),
        other => other,
    }
}
