//! Import aliases from a runner's configuration: Vite's `alias` and Jest's `moduleNameMapper`.

use std::sync::OnceLock;

use super::patterns::rooted;
use crate::lang::js::eval::{ROOT, Value};
use crate::paths;

pub struct Alias {
    /// It applies to the files below this folder.
    pub root: String,
    find: Find,
    replacement: String,
}

enum Find {
    Prefix(String),
    Regex { source: String, regex: OnceLock<Option<fancy_regex::Regex>>, replaces_all: bool },
}

impl Alias {
    /// A regex replaces the whole specifier when `replaces_all`, and otherwise only what it matched.
    pub fn new(root: &str, find: &Value<'_>, replacement: &str, replaces_all: bool) -> Option<Self> {
        let find = match find {
            Value::Text(prefix) => Find::Prefix(prefix.trim_end_matches('/').to_owned()),
            Value::Regex(source) => {
                Find::Regex { source: source.replace("\\/", "/"), regex: OnceLock::new(), replaces_all }
            }
            _ => return None,
        };
        let is_path = replacement.starts_with(ROOT)
            || replacement.starts_with(['<', '/'])
            || replacement.starts_with("./") && !replaces_all;
        let end = if replacement.ends_with('/') && !matches!(find, Find::Prefix(_)) { "/" } else { "" };
        let replacement = if is_path { format!("/{}{end}", rooted(root, replacement)) } else { replacement.to_owned() };
        Some(Self { root: root.to_owned(), find, replacement })
    }

    pub fn apply(&self, importer: &str, specifier: &str) -> Option<String> {
        paths::below(&self.root, importer)?;
        match &self.find {
            Find::Prefix(prefix) => specifier
                .strip_prefix(prefix)
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))
                .map(|rest| format!("{}{rest}", self.replacement)),
            Find::Regex { source, regex, replaces_all } => {
                let found =
                    regex.get_or_init(|| fancy_regex::Regex::new(source).ok()).as_ref()?.captures(specifier).ok()??;
                let mut replaced = self.replacement.clone();
                for (group, text) in found.iter().enumerate().skip(1) {
                    replaced = replaced.replace(&format!("${group}"), text.map_or("", |text| text.as_str()));
                }
                let matched = found.get(0)?.range();
                Some(if *replaces_all {
                    replaced
                } else {
                    [&specifier[..matched.start], &replaced, &specifier[matched.end..]].concat()
                })
            }
        }
    }
}
