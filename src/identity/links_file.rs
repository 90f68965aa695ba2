//! `.testdelta/links.toml`. It only ever grows by whole lines, so comments stay and git can merge it as a union.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Spanned;

use crate::model::{Diagnostic, LINKS_PATH, Link, UNREADABLE_LINKS};
use crate::snapshot::Snapshot;

const HEADING: &str = "\
# Names that are one test, written by `testdelta link` and `testdelta unlink`.
# One entry a line. Of two entries for the same names, the later one holds.
";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    from: String,
    into: String,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    unlinked: bool,
}

type Entries = BTreeMap<Spanned<String>, Entry>;

/// The links of a snapshot, oldest first.
pub fn read(snapshot: &Snapshot) -> Result<Vec<Link>, Diagnostic> {
    let Some(file) = snapshot.file(LINKS_PATH) else { return Ok(vec![]) };
    parse(&snapshot.text(file).map_err(|why| fault(None, &why))?)
}

/// The last word on each pair of names, oldest first.
pub fn parse(text: &str) -> Result<Vec<Link>, Diagnostic> {
    let mut entries: Vec<_> = entries(text)?.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let link = |Entry { from, into, reason, unlinked }| Link { from, into, reason, is_unlinked: unlinked };
    let links: Vec<_> = entries.into_iter().map(|(_, entry)| link(entry)).collect();
    let last: FxHashMap<_, _> = links.iter().enumerate().map(|(at, link)| (link.ends(), at)).collect();
    Ok(links.iter().enumerate().filter(|(at, link)| last[&link.ends()] == *at).map(|(_, link)| link.clone()).collect())
}

/// `text` with one more entry.
pub fn append(text: &str, link: &Link) -> Result<String, Diagnostic> {
    let taken = entries(text)?;
    let first = format!("{}-{}", if link.is_unlinked { "unlink" } else { "link" }, link.id());
    let mut keys = std::iter::once(first.clone()).chain((2..).map(|again| format!("{first}-{again}")));
    let key = keys.find(|key| !taken.contains_key(key.as_str())).unwrap_or_default();
    // A JSON string is a TOML string on one line, but for the delete character.
    let quoted = |text: &str| serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f");
    let last =
        if link.is_unlinked { "unlinked = true".to_owned() } else { format!("reason = {}", quoted(&link.reason)) };
    let start = match text.chars().last() {
        None => HEADING,
        Some('\n') => "",
        Some(_) => "\n",
    };
    let line = format!("{start}{key} = {{ from = {}, into = {}, {last} }}\n", quoted(&link.from), quoted(&link.into));
    let longer = text.to_owned() + &if text.contains("\r\n") { line.replace('\n', "\r\n") } else { line };
    match entries(&longer) {
        Ok(_) => Ok(longer),
        Err(_) => Err(fault(None, "it has a [table]. Write each entry as `name = { from = …, into = … }`")),
    }
}

fn entries(text: &str) -> Result<Entries, Diagnostic> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count() + 1);
        fault(line.map(|line| line as u32), error.message())
    })
}

fn fault(line: Option<u32>, why: &str) -> Diagnostic {
    Diagnostic::warning(UNREADABLE_LINKS, &LINKS_PATH.into(), line, format!("its links cannot be read: {why}"))
}
