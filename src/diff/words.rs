//! The words of a title, as numbers.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Words that say nothing about what a test is for.
const FILLERS: &[&str] = &["a", "an", "the", "it", "is", "be", "to", "of", "should", "test", "tests", "that"];
/// Endings that a change of wording adds or drops, as in `should return` and `returns`.
const ENDINGS: &[&str] = &["ing", "ed", "es", "s", "e"];

/// Sorted, without repeats. `camelCase` and `snake_case` are split.
pub fn of<'t>(titles: impl IntoIterator<Item = &'t str>) -> Vec<u32> {
    let mut codes = vec![];
    for title in titles.into_iter().map(plain) {
        let before = codes.len();
        let words = title.split(|c: char| !c.is_alphanumeric()).flat_map(humps).map(str::to_lowercase);
        codes.extend(words.filter(|word| !FILLERS.contains(&word.as_str())).map(|word| code(stem(&word)) as u32));
        if codes.len() == before {
            codes.push(code(&title) as u32);
        }
    }
    codes.sort_unstable();
    codes.dedup();
    codes
}

pub fn code(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key)
}

/// A title without what only says how it is written: the source of its run-time parts, an explicit id, extra spaces.
pub fn plain(title: &str) -> String {
    let title = match title.split_once("(Tiden ID:").and_then(|(start, rest)| Some((start, rest.split_once(')')?.1))) {
        Some((start, end)) => &format!("{}{end}", start.trim_end()),
        None => title,
    };
    let (mut plain, mut depth) = (String::with_capacity(title.len()), 0);
    for c in title.trim().chars() {
        match c {
            '{' if depth > 0 || plain.ends_with('$') => depth += 1,
            '}' if depth > 0 => depth -= 1,
            ' ' if plain.ends_with(' ') => {}
            _ if depth == 0 => plain.push(c),
            _ => {}
        }
    }
    plain
}

/// Splits `parseHTTPHeader2` into `parse`, `HTTP`, `Header` and `2`. Scripts without spaces split at each character.
fn humps(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let mut chars = rest.char_indices().peekable();
        let mut previous = chars.next()?.1;
        let end = loop {
            let Some((at, c)) = chars.next() else { break rest.len() };
            let starts_word = !previous.is_uppercase() || chars.peek().is_some_and(|(_, next)| next.is_lowercase());
            if c.is_uppercase() && starts_word || c.is_numeric() != previous.is_numeric() || c >= '\u{2e80}' {
                break at;
            }
            previous = c;
        };
        let hump;
        (hump, rest) = rest.split_at(end);
        Some(hump)
    })
}

fn stem(word: &str) -> &str {
    ENDINGS.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2)).unwrap_or(word)
}
