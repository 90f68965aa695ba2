//! Full names in one spelling, and names with placeholders.

use std::sync::LazyLock;

use regex::Regex;

/// Stands for a part of a name that is only known at run time.
pub const HOLE: char = '\0';

/// What exporters put between a suite and its test.
const SEPARATORS: [&str; 3] = [">", "›", "→"];

const RUN_TIME_PART: &str = r"\$\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}";

static COMPUTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(RUN_TIME_PART).expect("a valid pattern"));
/// With the placeholders that Jest and Vitest fill from a table's row.
static COMPUTED_OR_FORMATTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"{RUN_TIME_PART}|%[sdifjopOc#$]|\$[0-9A-Za-z_#]+(?:\.[0-9A-Za-z_]+)*"))
        .expect("a valid pattern")
});

/// The words of all parts with one space between them, without separators and Tiden's ids.
pub fn words<'p>(parts: impl IntoIterator<Item = &'p str>) -> String {
    let mut name = String::with_capacity(96);
    for part in parts {
        let (before, after) = match part.contains('(').then(|| part.split_once("(Tiden ID:")).flatten() {
            Some((before, id)) => (before, id.split_once(')').map_or("", |(_, after)| after)),
            None => (part, ""),
        };
        for word in before.split_ascii_whitespace().chain(after.split_ascii_whitespace()) {
            if !SEPARATORS.contains(&word) {
                name.push_str(word);
                name.push(' ');
            }
        }
    }
    name.pop();
    name
}

/// A title with a `HOLE` for each placeholder.
pub fn with_holes(title: &str, is_in_table: bool) -> std::borrow::Cow<'_, str> {
    match is_in_table {
        _ if !title.contains(['$', '%']) => title.into(),
        true => COMPUTED_OR_FORMATTED.replace_all(title, "\0").replace("%%", "%").into(),
        false => COMPUTED.replace_all(title, "\0"),
    }
}

/// Whether `name` is `pattern` with its holes filled. A hole may be empty, and so takes the spaces beside it.
pub fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split(HOLE).map(str::trim);
    let rest = pieces.next().and_then(|first| name.strip_prefix(first));
    let rest = rest.zip(pieces.next_back()).and_then(|(rest, last)| rest.strip_suffix(last));
    rest.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}
