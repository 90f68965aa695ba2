//! The patterns that runners choose files with: globs with extglobs, regexes and plain filters.

use std::sync::OnceLock;

use crate::lang::js::eval::ROOT;
use crate::model::Place;
use crate::paths;

#[derive(Clone)]
pub struct Pattern {
    /// As the project wrote it.
    pub text: String,
    /// `None` for a runner's default.
    pub place: Option<Place>,
    matcher: Matcher,
}

#[derive(Clone)]
enum Matcher {
    /// From the repository root. `unless` is the same glob with `!(…)` turned into what it rules out.
    Glob {
        glob: String,
        unless: Option<String>,
    },
    /// Searched for in the absolute path. Compiled when it is first needed.
    Regex(String, OnceLock<Option<fancy_regex::Regex>>),
    Part(String),
}

/// The path from the repository root that a path in the configuration of `folder` means.
pub fn rooted(folder: &str, path: &str) -> String {
    match path.strip_prefix(ROOT) {
        Some(absolute) => paths::join("", absolute),
        None => paths::join(folder, path.trim_start_matches("<rootDir>")),
    }
}

impl Pattern {
    pub fn glob(folder: &str, text: &str) -> Self {
        let escaped = |path: &str| {
            path.chars().flat_map(|c| "[]{}*?!".contains(c).then_some('\\').into_iter().chain([c])).collect::<String>()
        };
        let translated = |keeps_negated| rooted(&escaped(folder), &braced(text, keeps_negated));
        let matcher = Matcher::Glob { glob: translated(false), unless: text.contains("!(").then(|| translated(true)) };
        Self { text: text.replace(ROOT, ""), place: None, matcher }
    }

    pub fn regex(folder: &str, text: &str) -> Self {
        let root = format!("{ROOT}/{folder}");
        let source = text.replace("<rootDir>", &fancy_regex::escape(root.trim_end_matches('/'))).replace("\\/", "/");
        let is_plain = !source.contains(|c| "\\.+*?()|[]{}^$".contains(c));
        Self {
            text: text.to_owned(),
            place: None,
            matcher: if is_plain { Matcher::Part(source) } else { Matcher::Regex(source, OnceLock::new()) },
        }
    }

    /// Matches a path that has this text anywhere.
    pub fn part(text: &str) -> Self {
        Self { text: text.to_owned(), place: None, matcher: Matcher::Part(text.trim_start_matches("./").to_owned()) }
    }

    pub fn at(self, place: Option<Place>) -> Self {
        Self { place, ..self }
    }

    pub fn matches(&self, path: &str) -> bool {
        match &self.matcher {
            Matcher::Glob { glob, unless } => {
                fast_glob::glob_match(glob, path)
                    && !unless.as_ref().is_some_and(|unless| fast_glob::glob_match(unless, path))
            }
            Matcher::Part(part) => format!("{ROOT}/{path}").contains(part),
            Matcher::Regex(source, regex) => {
                let regex = regex.get_or_init(|| fancy_regex::Regex::new(source).ok());
                regex.as_ref().is_some_and(|regex| regex.is_match(&format!("{ROOT}/{path}")).unwrap_or(false))
            }
        }
    }

    /// As `matches`, where a glob may also name a folder.
    pub fn covers(&self, path: &str) -> bool {
        let may_be_folder = matches!(&self.matcher, Matcher::Glob { glob, .. } if !glob.ends_with("**"));
        self.matches(path)
            || may_be_folder && paths::ancestors(path).any(|folder| !folder.is_empty() && self.matches(folder))
    }

    /// The folder that all its matches lie in, when it is a glob that names one.
    pub fn folder(&self) -> Option<&str> {
        let Matcher::Glob { glob, .. } = &self.matcher else { return None };
        Some(paths::parent(&glob[..glob.find(['*', '?', '[', '{', '\\']).unwrap_or(glob.len())]))
            .filter(|_| !glob.starts_with("**"))
    }
}

/// Rewrites extglobs as braces. A group that may repeat is taken once, which is all that file names need.
fn braced(glob: &str, keeps_negated: bool) -> String {
    let mut out = String::new();
    // For each open group: its operator and where it starts in `out`.
    let mut groups: Vec<(char, usize)> = vec![];
    let mut chars = glob.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => out.extend([c].into_iter().chain(chars.next())),
            '?' | '*' | '+' | '@' | '!' if chars.next_if_eq(&'(').is_some() => {
                groups.push((c, out.len()));
                out.push_str(if matches!(c, '?' | '*') { "{," } else { "{" });
            }
            '(' => {
                groups.push(('@', out.len()));
                out.push('{');
            }
            '|' if !groups.is_empty() => out.push(','),
            ')' if let Some((operator, start)) = groups.pop() => {
                out.push('}');
                if operator == '!' && !keeps_negated {
                    out.replace_range(start.., "*");
                }
            }
            _ => out.push(c),
        }
    }
    out
}
