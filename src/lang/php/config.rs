//! `phpunit.xml`: the files of each test suite, and the groups that run. Pest reads it too.

use quick_xml::events::{BytesStart, Event};

use super::classes::is_installed;
use crate::lang::Selection;
use crate::model::{Condition, Diagnostic, FilePath, Place};
use crate::paths;
use crate::snapshot::Snapshot;

/// In the order in which PHPUnit looks for them. It reads only the first.
const DEFAULT_NAMES: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
const DEFAULT_SUFFIX: &str = "Test.php";

#[derive(Default)]
pub struct Configs {
    /// The deepest first, and in one folder that which PHPUnit finds by itself.
    all: Vec<Config>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct Config {
    pub path: FilePath,
    pub bootstrap: Option<String>,
    suites: Vec<TestSuite>,
    included_groups: Vec<String>,
    excluded_groups: Vec<String>,
}

#[derive(Default)]
struct TestSuite {
    entries: Vec<Entry>,
    excludes: Vec<Entry>,
}

/// A `<directory>`, `<file>` or `<exclude>`.
#[derive(Default)]
pub struct Entry {
    pattern: String,
    is_glob: bool,
    prefix: String,
    suffix: String,
    pub groups: Vec<String>,
    php_version: Option<String>,
    place: Place,
}

impl Configs {
    pub fn open(snapshot: &Snapshot) -> Self {
        let mut configs = Self::default();
        for file in snapshot.files().iter().filter(|file| is_config(snapshot, &file.path)) {
            match snapshot.text(file).and_then(|text| Config::of(&file.path, &text)) {
                Ok(config) => configs.all.push(config),
                Err(why) => {
                    let message = format!("it could not be read, so files named *{DEFAULT_SUFFIX} are taken: {why}");
                    configs.diagnostics.push(Diagnostic::warning("unknown-config", &file.path, None, message));
                }
            }
        }
        configs.all.sort_by_key(|config| (std::cmp::Reverse(config.path.matches('/').count()), !config.is_default()));
        configs
    }

    /// Each configuration that collects a file, and its line that does.
    pub fn collecting<'c>(&'c self, path: &str) -> impl Iterator<Item = (&'c Config, &'c Entry)> {
        let suites = self.all.iter().flat_map(|config| config.suites.iter().map(move |suite| (config, suite)));
        suites.filter_map(move |(config, suite)| {
            Some((config, suite.entry_for(path).filter(|_| suite.exclusion_of(path).is_none())?))
        })
    }

    pub fn select(&self, runner: &str, path: &str) -> Selection {
        if let Some((_, entry)) = self.collecting(path).next() {
            return Selection::by(runner, "it is in a test suite").because_of(Some(entry.place.clone()));
        }
        let suites = || self.all.iter().flat_map(|config| &config.suites);
        if let Some(exclusion) = suites().find_map(|suite| suite.entry_for(path).and(suite.exclusion_of(path))) {
            return Selection::none("its test suite excludes it").because_of(Some(exclusion.place.clone()));
        }
        let governs = |config: &&Config| {
            config.is_default()
                && !config.suites.is_empty()
                && paths::below(paths::parent(&config.path), path).is_some()
        };
        if let Some(entry) = suites().flat_map(|suite| &suite.entries).find(|entry| entry.holds(path)) {
            let reason = format!("its name does not match `{}*{}`", entry.prefix, entry.suffix);
            return Selection::none(reason).because_of(Some(entry.place.clone()));
        }
        match self.all.iter().find(governs) {
            Some(config) => {
                let place = Place::line(&config.path, 1);
                Selection::none("it is in no test suite").because_of(Some(place))
            }
            None if is_installed(path) => Selection::none("it is in an installed package"),
            None if path.ends_with(DEFAULT_SUFFIX) => Selection::by(runner, "its name ends in `Test.php`"),
            None => Selection::none("its name does not end in `Test.php`"),
        }
    }
}

/// Whether a file is one that PHPUnit finds, or one like `phpunit.integration.xml` that it is given.
fn is_config(snapshot: &Snapshot, path: &str) -> bool {
    let (folder, name) = (paths::parent(path), paths::file_name(path));
    if !name.starts_with("phpunit") || !name.trim_end_matches(".dist").ends_with(".xml") || is_installed(path) {
        return false;
    }
    let is_sample = |part: &str| ["fixture", "fixtures", "_files", "stubs"].contains(&&*part.to_ascii_lowercase());
    let mut preferred = DEFAULT_NAMES.iter().take_while(|other| **other != name);
    let is_hidden =
        DEFAULT_NAMES.contains(&name) && preferred.any(|other| snapshot.file(&paths::join(folder, other)).is_some());
    !is_hidden && !folder.split('/').any(is_sample)
}

impl Config {
    fn of(path: &FilePath, text: &str) -> Result<Self, String> {
        let mut config = Self { path: path.clone(), ..Self::default() };
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let (mut open, mut content) = (Vec::<BytesStart<'_>>::new(), String::new());
        let (mut line, mut counted) = (1, 0);
        loop {
            match reader.read_event().map_err(|error| error.to_string())? {
                Event::Start(element) => {
                    if name_of(&element) == "testsuite" {
                        config.suites.push(TestSuite::default());
                    }
                    open.push(element);
                    content.clear();
                }
                Event::Text(part) => content.push_str(&part),
                Event::CData(part) => content.push_str(&part),
                Event::End(_) => {
                    let Some(element) = open.pop() else { continue };
                    let position = reader.buffer_position() as usize;
                    line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..position]).count() as u32;
                    counted = position;
                    config.take(&open, &element, content.trim(), line);
                }
                Event::Eof if open.is_empty() => return Ok(config),
                Event::Eof => return Err("an element is never closed".into()),
                _ => {}
            }
        }
    }

    fn take(&mut self, outer: &[BytesStart<'_>], element: &BytesStart<'_>, content: &str, line: u32) {
        let folder = paths::parent(&self.path);
        let attribute = |name: &str| {
            let value = element.try_get_attribute(name).ok()??.value;
            Some(value.replace("&gt;", ">").replace("&lt;", "<"))
        };
        let entry = |suffix: &str| Entry {
            pattern: paths::join(folder, &content.replace('\\', "/")),
            is_glob: content.contains(['*', '?']),
            prefix: attribute("prefix").unwrap_or_default(),
            suffix: attribute("suffix").unwrap_or(suffix.to_owned()),
            groups: attribute("groups")
                .iter()
                .flat_map(|list| list.split(','))
                .map(|group| group.trim().to_owned())
                .collect(),
            php_version: attribute("phpVersion")
                .map(|version| format!("PHP {}{version}", attribute("phpVersionOperator").unwrap_or(">=".into()))),
            place: Place::line(&self.path, line),
        };
        match (outer.last().map(name_of), name_of(element), self.suites.last_mut()) {
            (None, "phpunit", _) => self.bootstrap = attribute("bootstrap").map(|path| paths::join(folder, &path)),
            _ if content.is_empty() => {}
            (Some("testsuite"), "directory", Some(suite)) => suite.entries.push(entry(DEFAULT_SUFFIX)),
            (Some("testsuite"), "file", Some(suite)) => suite.entries.push(entry("")),
            (Some("testsuite"), "exclude", Some(suite)) => suite.excludes.push(entry("")),
            (Some("include"), "group", _) => self.included_groups.push(content.to_owned()),
            (Some("exclude"), "group", _) => self.excluded_groups.push(content.to_owned()),
            _ => {}
        }
    }

    pub fn is_default(&self) -> bool {
        DEFAULT_NAMES.contains(&paths::file_name(&self.path))
    }

    /// What a test of these groups needs to be run.
    pub fn needs(&self, entry: &Entry, groups: &[String]) -> Condition {
        let has = |group: &String| groups.contains(group) || (groups.is_empty() && group == "default");
        let excluded = self.excluded_groups.iter().filter(|group| has(group)).map(|group| format!("--group {group}"));
        let is_left_out = !self.included_groups.is_empty() && !self.included_groups.iter().any(has);
        let terms = excluded.chain(is_left_out.then(|| "--group".to_owned())).chain(entry.php_version.clone());
        Condition::all(terms.map(Condition::term))
    }
}

fn name_of<'e>(element: &'e BytesStart<'_>) -> &'e str {
    element.local_name().into_inner()
}

impl TestSuite {
    fn entry_for(&self, path: &str) -> Option<&Entry> {
        let name = paths::file_name(path);
        self.entries
            .iter()
            .find(|entry| name.ends_with(&entry.suffix) && name.starts_with(&entry.prefix) && entry.holds(path))
    }

    /// An exclusion applies to what a `<directory>` finds, never to a `<file>`.
    fn exclusion_of(&self, path: &str) -> Option<&Entry> {
        let is_named = self.entries.iter().any(|entry| entry.pattern == path);
        self.excludes.iter().find(|exclusion| !is_named && exclusion.holds(path))
    }
}

impl Entry {
    fn holds(&self, path: &str) -> bool {
        if self.is_glob {
            return paths::glob_covers(&self.pattern, path) && !is_installed(path);
        }
        // PHPUnit does not enter hidden folders.
        let is_in_sight =
            |rest: &str| !is_installed(rest) && !paths::parent(rest).split('/').any(|part| part.starts_with('.'));
        self.pattern == path || paths::below(&self.pattern, path).is_some_and(is_in_sight)
    }
}
