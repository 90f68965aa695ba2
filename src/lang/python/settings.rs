//! pytest's configuration files.

use rustc_hash::FxHashMap;

use super::conditions;
use crate::model::{Condition, Diagnostic, FilePath, Place};
use crate::paths;
use crate::snapshot::Snapshot;

/// In pytest's order: each file, its section, and whether it counts even without that section.
pub const FILES: [(&str, &str, bool); 7] = [
    ("pytest.toml", "pytest", true),
    (".pytest.toml", "pytest", true),
    ("pytest.ini", "pytest", true),
    (".pytest.ini", "pytest", true),
    ("pyproject.toml", "tool.pytest", false),
    ("tox.ini", "pytest", false),
    ("setup.cfg", "tool:pytest", false),
];

const NORECURSEDIRS: &str = "*.egg .* _darcs build CVS dist node_modules venv {arch}";

/// One option's words, and where it is set unless it has its default.
#[derive(Default)]
pub struct Words {
    pub words: Vec<String>,
    pub place: Option<Place>,
}

pub struct Settings {
    pub file: Option<FilePath>,
    pub python_files: Words,
    pub python_classes: Words,
    pub python_functions: Words,
    pub norecursedirs: Words,
    /// These and the paths below are from the repository root.
    pub testpaths: Words,
    pub python_path: Vec<String>,
    pub ignore: Words,
    pub ignore_glob: Words,
    pub deselect: Words,
    /// `-m` and `-k`.
    pub mark_filter: Option<Condition>,
    pub name_filter: Option<Condition>,
    pub usefixtures: Vec<String>,
    pub collects_imported_tests: bool,
    pub timeout_seconds: Option<f64>,
    pub reruns: Option<f64>,
    pub problem: Option<Diagnostic>,
}

type Options = FxHashMap<String, Vec<String>>;

impl Default for Settings {
    fn default() -> Self {
        Self::from_options(None, "", "", &Options::default())
    }
}

impl Settings {
    /// The configuration that pytest finds in this very folder.
    pub fn in_folder(snapshot: &Snapshot, folder: &str) -> Option<Self> {
        FILES.iter().find_map(|(name, section, always_counts)| {
            let file = snapshot.file(&paths::join(folder, name))?;
            let with = |text: &str, options| Self::from_options(Some(&file.path), text, section, &options);
            let read = |text: String| {
                if !always_counts && !text.contains("pytest") {
                    return Ok(None);
                }
                let options = match name.ends_with(".toml") {
                    true => toml_options(&text, section)
                        .map_err(|error| format!("this is not TOML: {}", error.message()))?,
                    false => ini_options(&text, section),
                };
                Ok(options.or_else(|| always_counts.then(Options::default)).map(|options| with(&text, options)))
            };
            snapshot.text(file).and_then(read).unwrap_or_else(|why| {
                let message = format!("pytest's defaults are used, since {why}");
                let problem = Some(Diagnostic::warning("unknown-config", &file.path, None, message));
                Some(Self { problem, ..with("", Options::default()) })
            })
        })
    }

    fn from_options(file: Option<&FilePath>, text: &str, section: &str, options: &Options) -> Self {
        let folder = file.map_or("", |file| paths::parent(file));
        let place = |key: &str| {
            let lines = text.lines().zip(1..).skip_while(|(line, _)| !line.starts_with(&format!("[{section}")));
            let line =
                lines.into_iter().find(|(line, _)| line.trim_start().starts_with(key)).map_or(1, |found| found.1);
            Some(Place::line(file?, line))
        };
        let words = |key: &str, default: &str| match options.get(key) {
            Some(words) => Words { words: words.clone(), place: place(key) },
            None => Words { words: default.split_whitespace().map(str::to_owned).collect(), place: None },
        };
        let from_root = |Words { words, place }| Words {
            words: words.iter().map(|word: &String| paths::join(folder, word)).collect(),
            place,
        };
        let addopts = words("addopts", "");
        let flag = |flag: &str| Words { words: flag_values(&addopts.words, flag), place: addopts.place.clone() };
        let last = |name: &str, key: &str| flag(name).words.pop().or_else(|| words(key, "").words.pop());
        Self {
            file: file.cloned(),
            python_files: words("python_files", "test_*.py *_test.py"),
            python_classes: words("python_classes", "Test"),
            python_functions: words("python_functions", "test"),
            norecursedirs: words("norecursedirs", NORECURSEDIRS),
            testpaths: from_root(words("testpaths", "")),
            python_path: from_root(words("pythonpath", "")).words,
            ignore: from_root(flag("--ignore")),
            ignore_glob: from_root(flag("--ignore-glob")),
            deselect: from_root(flag("--deselect")),
            mark_filter: flag("-m").words.last().and_then(|filter| conditions::parsed(filter)),
            name_filter: flag("-k").words.last().and_then(|filter| conditions::parsed(filter)),
            usefixtures: words("usefixtures", "").words,
            collects_imported_tests: !words("collect_imported_tests", "").words.iter().any(|word| is_false(word)),
            timeout_seconds: last("--timeout", "timeout").and_then(|seconds| seconds.parse().ok()),
            reruns: last("--reruns", "reruns").and_then(|count| count.parse().ok()),
            problem: None,
        }
    }
}

impl Words {
    /// As `python_classes` and `python_functions` match: by prefix or by glob.
    pub fn match_name(&self, name: &str) -> bool {
        self.words.iter().any(|word| name.starts_with(word) || word.contains(['*', '?', '[']) && fnmatch(word, name))
    }

    /// As `python_files` and `norecursedirs` match: the last part of the path, or its end when the pattern has a `/`.
    pub fn match_path(&self, path: &str) -> bool {
        self.words.iter().any(|word| match word.contains('/') {
            true => fnmatch(&format!("*/{word}"), &format!("/{path}")),
            false => fnmatch(word, paths::file_name(path)),
        })
    }
}

/// Python's `fnmatch`, in which `*` crosses folders and braces mean nothing.
pub fn fnmatch(pattern: &str, text: &str) -> bool {
    if !pattern.contains(['/', '{']) && !text.contains('/') {
        return fast_glob::glob_match(pattern, text);
    }
    fast_glob::glob_match(pattern.replace('/', "\0").replace('{', "\\{").replace('}', "\\}"), text.replace('/', "\0"))
}

fn is_false(word: &str) -> bool {
    ["n", "no", "f", "false", "off", "0"].contains(&word.to_ascii_lowercase().as_str())
}

/// Each value of `--flag value`, `--flag=value` or `-fvalue`.
fn flag_values(words: &[String], flag: &str) -> Vec<String> {
    let value = |(at, word): (usize, &String)| match word.strip_prefix(flag)? {
        "" => words.get(at + 1).cloned(),
        rest => rest.strip_prefix('=').or((flag.len() == 2).then_some(rest)).map(str::to_owned),
    };
    words.iter().enumerate().filter_map(value).collect()
}

fn split(value: &str) -> Vec<String> {
    shlex::split(value).unwrap_or_default()
}

fn toml_options(text: &str, section: &str) -> Result<Option<Options>, toml::de::Error> {
    let document = toml::Value::Table(text.parse()?);
    let table = section.split('.').try_fold(&document, |table, key| table.get(key));
    let table = table.and_then(|table| table.get("ini_options").unwrap_or(table).as_table());
    let words = |value: &toml::Value| match value {
        toml::Value::String(text) => split(text),
        toml::Value::Array(items) => items.iter().filter_map(toml::Value::as_str).map(str::to_owned).collect(),
        other => vec![other.to_string()],
    };
    Ok(table.map(|table| table.iter().map(|(key, value)| (key.clone(), words(value))).collect()))
}

/// An indented line continues the value above it.
fn ini_options(text: &str, section: &str) -> Option<Options> {
    let header = format!("[{section}]");
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.find(|line| line.starts_with(&header))?;
    let mut options: Vec<(&str, String)> = vec![];
    for line in lines.take_while(|line| !line.starts_with('[')) {
        match (options.last_mut(), line.split_once(['=', ':'])) {
            (Some((_, value)), _) if line.starts_with([' ', '\t']) => value.extend(["\n", line]),
            (_, Some((key, value))) => options.push((key.trim(), value.to_owned())),
            _ => {}
        }
    }
    Some(options.into_iter().map(|(key, value)| (key.to_owned(), split(&value))).collect())
}
