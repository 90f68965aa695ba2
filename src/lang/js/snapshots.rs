//! The entries of a file that holds the snapshots of many tests.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::unescape;

/// How an entry starts for Jest, Vitest, Node and Deno: ``exports[`name 1`] =``.
pub static EXPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:exports|snapshot)\[`((?s:[^`\\]|\\.)*)`\] =").expect("the pattern is valid"));
/// How one starts in AVA's Markdown: `## name`.
pub static HEADING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^## (.*)").expect("the pattern is valid"));

pub struct Entry<'t> {
    pub name: String,
    pub line: u32,
    pub whole: &'t str,
    /// What follows its name.
    pub content: &'t str,
}

/// In the order in which they are written. `start` is `EXPORT` or `HEADING`.
pub fn entries<'t>(text: &'t str, start: &Regex) -> impl Iterator<Item = Entry<'t>> {
    let (mut starts, mut line, mut counted) = (start.captures_iter(text).peekable(), 1, 0);
    std::iter::from_fn(move || {
        let found = starts.next()?;
        let (head, end) = (found.get_match(), starts.peek().map_or(text.len(), |next| next.get_match().start()));
        line += text[counted..head.start()].matches('\n').count() as u32;
        counted = head.start();
        let (whole, content) = (text[head.start()..end].trim_end(), text[head.end()..end].trim());
        Some(Entry { name: unescape(&found[1], false).into(), line, whole, content })
    })
}
