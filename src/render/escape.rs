//! The one place where the project's text is made safe to write.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::{Message, Phrase};

/// How much of one title, path or expression is shown.
pub const SHOWN_CHARS: usize = 300;

/// For a terminal or a log: one line that cannot move the cursor, reorder itself or give a CI runner a command.
pub fn line(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '[' if safe.ends_with("##") => safe.push_str("\\["),
            ':' if safe.ends_with(':') && safe[..safe.len() - 1].trim_end().is_empty() => safe.push_str("\\:"),
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                safe.extend(c.escape_unicode());
            }
            _ if c.is_control() => safe.extend(c.escape_default()),
            _ => safe.push(c),
        }
    }
    safe
}

/// At most `chars` characters, the last an ellipsis if any were cut.
pub fn cut(text: &str, chars: usize) -> String {
    let mut starts = text.char_indices().map(|(at, _)| at).skip(chars.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(end), Some(_)) => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

/// A Markdown code span, in which nothing mentions, links or is HTML. Not for a table: see `cell`.
pub fn code(text: &str) -> String {
    let text = line(&cut(text, SHOWN_CHARS));
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let is_plain = !text.is_empty() && fence.len() == 1 && !text.starts_with(' ');
    let padding = if is_plain { "" } else { " " };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Markdown that is already escaped, made fit for a table's cell.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// A message as Markdown. It may come from a forged report, so even its prose is checked.
pub fn markdown(message: &Message) -> String {
    let (mut out, mut prose) = (String::new(), String::new());
    for phrase in &message.0 {
        match phrase {
            Phrase::Text(text) => prose.push_str(text),
            Phrase::Code(text) => {
                push_prose(&mut out, &std::mem::take(&mut prose));
                push_code(&mut out, text);
            }
        }
    }
    push_prose(&mut out, &prose);
    out
}

/// For a SARIF message, where brackets make a link and braces a placeholder.
pub fn sarif(text: &str) -> String {
    line(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

/// A path as part of a URL.
pub fn url_path(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    // A browser would climb out of the repository at `..`, however it is spelled.
    let parts = path.split('/').filter(|part| !matches!(*part, "" | "." | ".."));
    parts.map(|part| utf8_percent_encode(part, ESCAPED).to_string()).collect::<Vec<_>>().join("/")
}

fn push_code(out: &mut String, text: &str) {
    // Two fences that touch would read as one.
    let gap = if out.ends_with('`') { " " } else { "" };
    let _ = write!(out, "{gap}{}", code(text));
}

/// Writes ordinary words as they are, and any other as code.
fn push_prose(out: &mut String, prose: &str) {
    for (at, word) in prose.split(' ').enumerate() {
        if at > 0 && !out.is_empty() && !out.ends_with(' ') {
            out.push(' ');
        }
        if is_ordinary(word) { out.push_str(word) } else { push_code(out, word) }
    }
}

fn is_ordinary(word: &str) -> bool {
    let core = word.trim_start_matches('(').trim_end_matches(['.', ',', ':', ';', ')', '?']);
    let is_number = || core.chars().all(|c| c.is_ascii_digit() || c == ',' || c == '.');
    let is_word =
        || core.split(['-', '\'']).all(|part| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphabetic()));
    core == "→" || is_number() || is_word() && !core.eq_ignore_ascii_case("www")
}
