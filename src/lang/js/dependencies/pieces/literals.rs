//! Strings that may name files.

use std::sync::LazyLock;

use regex::Regex;

use super::{Text, Use};
use crate::lang::js::ast;
use crate::lang::js::dependencies::effects::called_name;
use crate::lang::js::outline::Outline;
use crate::lang::js::scopes::Declaration;
use crate::model::is_among;
use crate::syntax::Node;

/// Keys of a runner's config whose paths say where to look, not what to run.
const LISTING_KEYS: &str = "include exclude includeSource coverage alias projects workspace extends entry input \
    entries importSource jsxImportSource moduleNameMapper testMatch testIgnore testRegex testPathIgnorePatterns \
    collectCoverageFrom coveragePathIgnorePatterns coverageThreshold modulePathIgnorePatterns spec specs ignore \
    specPattern excludeSpecPattern files spec_files watchFiles watch-files forceRerunTriggers";
/// Calls whose first argument is a title, or a specifier that is followed as such.
const NOT_PATHS: &str = "describe suite context it test require import";
const MAX_PATH_BYTES: usize = 260;
/// How many constants and operators deep a specifier is worked out.
const MAX_DEPTH: usize = 8;
/// Stands for a part that is only known at run time.
const UNKNOWN: &str = "*";

/// The use that a string or template makes of files, if it could be a path.
pub fn path(literal: Node<'_>) -> Option<Use> {
    let raw = literal.text();
    if raw.len() > MAX_PATH_BYTES || !raw.contains(['.', '/']) || raw.contains([':', '\n']) || is_not_a_path(literal) {
        return None;
    }
    let mut text = literal.string().map_or_else(|| template(literal, |_| UNKNOWN.into()), String::from);
    let list = literal.parent()?;
    if list.parent().and_then(called_name).is_some_and(|name| matches!(name, "join" | "resolve")) {
        let before: Vec<_> = list.children().take_while(|argument| *argument != literal).collect();
        for folder in before.iter().rev().map_while(|argument| argument.string()) {
            text = format!("{folder}/{text}");
        }
    }
    let text = text.trim_start_matches("<rootDir>").trim_start_matches("*/").trim_start_matches('/');
    let holders = literal.ancestors().filter(|outer| matches!(outer.kind(), "pair" | "variable_declarator"));
    let mut keys = holders.filter_map(|holder| holder.child(0));
    let is_listed = keys.any(|key| ast::key(key).is_some_and(|key| is_among(LISTING_KEYS, &key)));
    Some(Use::Path { text: text.into(), is_listed })
}

fn is_not_a_path(literal: Node<'_>) -> bool {
    let Some(outer) = literal.parent() else { return true };
    let is_first_argument = outer.kind() == "arguments" && outer.child(0) == Some(literal);
    let is_taken = |call: Node<'_>| {
        let root = ast::root_of(call).text();
        is_among(NOT_PATHS, root) && (!matches!(root, "require" | "import") || ast::required(call).is_some())
            || matches!(root, "vi" | "jest") && called_name(call).is_some_and(is_about_a_module)
    };
    outer.kind() == "import_statement" || is_first_argument && outer.parent().is_some_and(is_taken)
}

fn is_about_a_module(method: &str) -> bool {
    is_among(
        "mock doMock unmock doUnmock dontMock unstable_mockModule importActual requireActual importMock requireMock",
        method,
    )
}

/// Whether a call is the `import()` in `vi.mock(import('x'))`, which loads nothing.
pub fn is_mocked_specifier(call: Node<'_>) -> bool {
    call.ancestors().nth(1).and_then(called_name).is_some_and(is_about_a_module)
}

fn template<'t>(literal: Node<'t>, substitute: impl Fn(Node<'t>) -> String) -> String {
    let part = |part: Node<'t>| match part.kind() {
        "template_substitution" => part.child(0).map_or_else(String::new, &substitute),
        _ => part.text().to_owned(),
    };
    literal.children().map(part).collect()
}

/// The specifier that an expression spells, or else how it starts and ends.
pub fn spelled(outline: &Outline, expression: Node<'_>) -> Result<Text, (Text, Text)> {
    let text = folded(outline, expression, MAX_DEPTH);
    match (text.split_once(UNKNOWN), text.rsplit_once(UNKNOWN)) {
        (Some((prefix, _)), Some((_, suffix))) => Err((prefix.into(), suffix.into())),
        _ => Ok(text.into()),
    }
}

/// The file's own folder is `.`.
fn folded(outline: &Outline, expression: Node<'_>, depth: usize) -> String {
    let node = ast::bare(expression);
    let fold = |inner: Node<'_>| folded(outline, inner, depth / 2);
    let constant = || {
        let binder = outline.scopes.binder(node).filter(|binder| outline.scopes.changes(*binder).next().is_none())?;
        match Declaration::of(binder) {
            Declaration::Variable { value, path } if path.is_empty() => value,
            _ => None,
        }
    };
    match node.kind() {
        _ if let Some(text) = node.string() => text.into_owned(),
        _ if matches!(node.text(), "__dirname" | "import.meta.dirname") => ".".into(),
        _ if depth == 0 => UNKNOWN.into(),
        "template_string" => template(node, fold),
        "binary_expression" if node.child_of_kind("+").is_some() => node.children().map(fold).collect(),
        "identifier" => constant().map_or_else(|| UNKNOWN.into(), fold),
        "call_expression" if matches!(called_name(node), Some("join" | "resolve")) => {
            let path = ast::arguments(node).map(fold).collect::<Vec<_>>().join("/");
            if ast::arguments(node).next().is_some_and(|first| fold(first) == ".") { path } else { UNKNOWN.into() }
        }
        _ => UNKNOWN.into(),
    }
}

/// The patterns of `import.meta.glob`. Those that only exclude are passed over.
pub fn globs(argument: Node<'_>) -> impl Iterator<Item = Use> {
    let patterns = argument.descendants().filter_map(Node::string);
    patterns.filter(|pattern| !pattern.starts_with('!')).map(|pattern| Use::Glob(pattern.into()))
}

/// What reads like the specifiers of imports, in text that has no syntax tree.
pub fn specifiers_in(text: &str) -> impl Iterator<Item = &str> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?-u:\b)(?:from|import|require|use|forward|url|src=)\s*\(?\s*["']([^"'\n]+)["']"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    IMPORT.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}
