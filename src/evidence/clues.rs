//! The names and messages in a test that can stand for a feature.

use rustc_hash::FxHashSet;

use crate::model::{Detail, Removal, Shape, Value};

const PHRASE_WORDS: usize = 3;
/// Names of the standard libraries, which any refactoring may stop using.
const STANDARD_NAMES: &str = "forEach indexOf lastIndexOf startsWith endsWith toString toUpperCase toLowerCase toFixed \
    findIndex flatMap padStart padEnd charAt charCodeAt isArray parseInt parseFloat setTimeout clearTimeout setInterval \
    hasOwnProperty fromEntries toISOString getTime replaceAll readFile readFileSync writeFile writeFileSync existsSync \
    length filter reduce concat splice includes entries values assign stringify resolve reject replace reverse repeat \
    append extend format update insert remove delete contains isinstance startswith endswith sorted enumerate \
    Sprintf Errorf Printf Println Contains HasPrefix DeepEqual String to_string to_owned is_empty is_some is_none \
    is_err is_ok into_iter as_str as_ref unwrap unwrap_err collect expect isEmpty array_map in_array require import";

/// Those for which `is_wanted` holds, names first. `source` is the text of the test.
pub fn of(Removal { test, detail, .. }: &Removal<'_>, source: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let names = detail.names.iter().map(String::as_str).filter(|name| is_wanted(name) && is_borrowed(name, source));
    let in_strings = detail.literals.iter().flat_map(|literal| {
        let is_sentence = literal.contains(' ');
        terms(literal).filter(move |term| !is_sentence || is_compound(term))
    });
    let in_titles = test.suite_path.iter().chain([&test.title]).flat_map(|title| terms(title));
    let around = in_titles.chain(set_up(detail)).filter(|term| is_compound(term));
    // From the source, since a message may be quoted in a pattern, which is no literal.
    let lines = source.lines().map(|line| line.split_once(&*test.title).map_or(line, |(_, rest)| rest));
    let quoted = lines.filter(|line| !line.trim_start().starts_with(['#', '*']) && !line.contains("// "));

    let is_distinctive =
        |term: &str| term.len() > 3 && term.contains(char::is_alphabetic) && !is_listed(STANDARD_NAMES, term);
    let mut seen = FxHashSet::default();
    let all = names.chain(in_strings).chain(around).chain(quoted.flat_map(phrases));
    all.filter(|term| is_wanted(term) && seen.insert(*term) && is_distinctive(term)).map(str::to_owned).collect()
}

/// Whether a name is the project's, and not one of the test's own variables.
fn is_borrowed(name: &str, source: &str) -> bool {
    let follows =
        |words: &[&str], after: &str| words.iter().any(|word| source.contains(&format!("{word}{name}{after}")));
    let precedes = |signs: &[&str]| signs.iter().any(|sign| source.contains(&format!("{name}{sign}")));
    let is_own = || follows(&["const ", "let ", "var ", "mut ", "$"], " ") || precedes(&[" :="]);
    follows(&[".", "::", "->", "new "], "") || precedes(&["(", ":", "="]) || is_compound(name) && !is_own()
}

/// The keys of the options that reach the test through its hooks, helpers and constants.
fn set_up(detail: &Detail) -> impl Iterator<Item = &str> {
    let values = detail.steps.iter().chain(detail.assertions.iter().map(|assertion| &assertion.claim.subject));
    let fields = values.flat_map(Value::descendants).flat_map(|value| match value.shape() {
        Shape::Record(fields) => &fields[..],
        _ => &[],
    });
    fields.map(|(key, _)| key.as_str())
}

fn is_compound(term: &str) -> bool {
    term.trim_matches('_').contains(['_', '-'])
        || term.chars().skip(1).any(char::is_uppercase) && term.contains(char::is_lowercase)
}

pub fn is_listed(table: &str, word: &str) -> bool {
    table.split_ascii_whitespace().any(|entry| entry == word)
}

/// Names, with the hyphens of options, headers and routes.
pub fn terms(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
    runs.map(|run| run.trim_matches('-')).filter(|term| !term.is_empty())
}

/// Each run of a few words in a message, so that a test may quote any part of it.
pub fn phrases(text: &str) -> impl Iterator<Item = &str> {
    let offset = move |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let ends = terms(text).skip(PHRASE_WORDS - 1).map(move |last| offset(last) + last.len());
    let runs = terms(text).zip(ends).map(move |(first, end)| &text[offset(first)..end]);
    runs.filter(|run| run.matches(' ').count() == PHRASE_WORDS - 1)
}
