//! Reading values out of one config file, whatever its format.

use super::patterns::{Pattern, rooted};
use super::{Alias, Collector, Standing};
use crate::lang::js::eval::{Closure, List, Machine, Value};
use crate::lang::js::modules::Modules;
use crate::lang::js::resolver::Resolved;
use crate::lang::js::runners::Runner;
use crate::model::{Diagnostic, FilePath, Place};
use crate::paths;

/// Where a config file can be read as data, and everything found in it.
pub struct Reader<'m, 'a> {
    pub machine: Machine<'m, 'a>,
    pub runner: &'static Runner,
    /// The config file being read, if there is one.
    pub file: Option<FilePath>,
    /// The config files read so far, which also stops projects that name each other.
    pub files: Vec<FilePath>,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    pub collectors: Vec<Collector>,
    pub aliases: Vec<Alias>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A string or a regex in a config file.
pub struct Entry {
    pub text: String,
    pub is_regex: bool,
    /// False when only some runs have it.
    pub is_certain: bool,
    pub place: Option<Place>,
}

/// The entries under one key.
#[derive(Default)]
pub struct Entries {
    pub known: Vec<Entry>,
    /// The key is unset, or may be, so the runner's default applies.
    pub needs_default: bool,
}

impl<'m, 'a> Reader<'m, 'a> {
    pub fn new(modules: &'m Modules<'a>, runner: &'static Runner) -> Self {
        Self { machine: Machine::new(modules, None), runner, file: None, files: vec![], found: Found::default() }
    }

    /// Makes `path` the file being read, and gives its configuration.
    pub fn load(&mut self, path: &str) -> Value<'a> {
        let modules = self.machine.modules;
        let Some(file) = modules.sources.snapshot.file(path) else { return Value::Nothing };
        self.file = Some(file.path.clone());
        self.files.push(file.path.clone());
        let Some(module) = modules.module(file) else {
            let parsed = modules.sources.snapshot.text(file).and_then(|text| data(path, text));
            let key = (paths::file_name(path) == "package.json").then_some(self.runner.name);
            return match parsed {
                Ok(json) => Value::from_json(key.map_or(&json, |key| &json[key])),
                Err(why) => self.unknown(&format!("it cannot be read ({why})")),
            };
        };
        if !module.outline.tree.errors().is_empty() {
            return self.unknown("it has a syntax error");
        }
        let frame = self.machine.module_frame(module);
        let exported = self.machine.exported(module);
        let is_named = module.outline.exports().named.contains_key("config")
            && !module.outline.exports().named.contains_key("default");
        let config = self.machine.member(&exported, if is_named { "config" } else { "default" });
        let config = if matches!(exported, Value::Choice(_)) { exported } else { config };
        match self.called(config, Closure { node: module.node(0), frame }) {
            Value::Unknown | Value::Outside(_) | Value::Namespace(_) => {
                self.unknown("its value is known only at run time")
            }
            config => config,
        }
    }

    fn called(&mut self, config: Value<'a>, call: Closure<'a>) -> Value<'a> {
        match config {
            Value::Function(_) => self.machine.apply(&config, None, List { is_open: true, ..List::default() }, call),
            config => config,
        }
    }

    fn unknown(&mut self, why: &str) -> Value<'a> {
        if let Some(file) = &self.file {
            let message = format!(
                "{why}, so {}'s defaults stand in. Say which files are tests in .testdelta/config.toml",
                self.runner.name
            );
            self.found.diagnostics.push(Diagnostic::warning("unknown-config", file, None, message));
        }
        Value::Nothing
    }

    /// The value at a dotted path.
    pub fn get(&mut self, config: &Value<'a>, path: &str) -> Value<'a> {
        path.split('.').fold(config.clone(), |value, key| self.machine.member(&value, key))
    }

    /// A path in the config, from the repository root.
    pub fn path(&mut self, config: &Value<'a>, key: &str, folder: &str) -> Option<String> {
        self.get(config, key).as_text().map(|path| rooted(folder, &path))
    }

    /// The items under a key, from all branches, each with whether it is always there.
    pub fn items(&mut self, value: &Value<'a>, is_certain: bool, items: &mut Vec<(Value<'a>, bool)>) {
        if !self.machine.afford(16) {
            return;
        }
        match self.machine.force(value) {
            Value::List(list) => {
                list.items.iter().for_each(|item| self.items(item, is_certain, items));
                items.extend(
                    (list.is_open && !list.items.iter().any(|item| matches!(item, Value::Choice(_))))
                        .then_some((Value::Unknown, false)),
                );
            }
            Value::Choice(choice) => [&choice.1, &choice.2].into_iter().for_each(|side| self.items(side, false, items)),
            _ => items.push((value.clone(), is_certain)),
        }
    }

    pub fn entries(&mut self, config: &Value<'a>, key: &str) -> Entries {
        let (holder, last) =
            key.rsplit_once('.').map_or((config.clone(), key), |(path, last)| (self.get(config, path), last));
        // Left lazy, so that a lone string still knows its line.
        let own = if let Value::Object(object) = &holder { object.get(last).cloned() } else { None };
        let value = own.unwrap_or_else(|| self.get(&holder, last));
        let mut items = vec![];
        self.items(&value, true, &mut items);
        let mut entries = Entries::default();
        for (item, is_certain) in items {
            let (text, is_regex) = match self.machine.force(&item) {
                Value::Text(text) => (text.to_string(), false),
                Value::Regex(text) => (text.to_string(), true),
                other => {
                    entries.needs_default |= !matches!(other, Value::Bool(_));
                    if !matches!(other, Value::Nothing | Value::Bool(_)) && !key.to_lowercase().contains("setup") {
                        self.unknown(&format!("`{key}` is not all known without running it"));
                    }
                    continue;
                }
            };
            let place = if let Value::Lazy(lazy) = item {
                Some(self.machine.place(lazy.node, lazy.frame))
            } else {
                self.place_of(&text)
            };
            entries.known.push(Entry { text, is_regex, is_certain, place });
        }
        entries
    }

    /// Where a string stands in the file being read.
    fn place_of(&self, text: &str) -> Option<Place> {
        let file = self.file.clone()?;
        Some(place_in(&self.machine.modules.sources.snapshot.text_at(&file)?, file, text))
    }

    /// The globs under `key`, or else the defaults. Those that start with `!` go to the collector's exclusions.
    pub fn include(
        &mut self,
        collector: &mut Collector,
        config: &Value<'a>,
        key: &str,
        folder: &str,
        defaults: &[&str],
    ) {
        let entries = self.entries(config, key);
        let is_only_negative =
            !entries.known.is_empty() && entries.known.iter().all(|entry| entry.text.starts_with('!'));
        for entry in entries.known {
            match entry.text.strip_prefix('!').filter(|rest| !rest.starts_with('(')) {
                Some(negated) => collector.exclude.push(Pattern::glob(folder, negated).at(entry.place)),
                None => collector.include.push(entry.pattern(folder)),
            }
        }
        if entries.needs_default || is_only_negative {
            collector.include.extend(defaults.iter().map(|glob| Pattern::glob(folder, glob)));
        }
    }

    /// The globs under `key` that always apply, or else the defaults.
    pub fn exclude(
        &mut self,
        collector: &mut Collector,
        config: &Value<'a>,
        key: &str,
        folder: &str,
        defaults: &[&str],
    ) {
        let entries = self.entries(config, key);
        collector
            .exclude
            .extend(entries.known.into_iter().filter(|entry| entry.is_certain).map(|entry| entry.pattern(folder)));
        collector
            .exclude
            .extend(defaults.iter().filter(|_| entries.needs_default).map(|glob| Pattern::glob(folder, glob)));
    }

    /// A collector with nothing in it yet but the config files and the set-up files under `setup_keys`.
    pub fn collector(&mut self, config: &Value<'a>, root: &str, setup_keys: &str) -> Collector {
        let standing = if self.file.is_some() { Standing::Configured } else { Standing::Scripted };
        let mut collector = Collector::new(self.runner, root, standing);
        collector.place = self.file.clone().map(|file| Place { file, line: 1, column: 1 });
        collector.support = self.files.first().into_iter().chain(&self.file).cloned().collect();
        for key in setup_keys.split_whitespace() {
            for entry in self.entries(config, key).known {
                self.support(&mut collector, root, &entry.text);
            }
        }
        collector
    }

    pub fn support(&self, collector: &mut Collector, folder: &str, path: &str) {
        if let Resolved::File(file) =
            self.machine.modules.resolve("package.json", &format!("/{}", rooted(folder, path)))
        {
            collector.support.push(file.path.clone());
        }
    }

    /// The first of `names` that is in `folder`, with any extension.
    pub fn find_config(&self, folder: &str, names: &[&str]) -> Option<String> {
        let snapshot = self.machine.modules.sources.snapshot;
        let candidates = names.iter().flat_map(|name| {
            super::files::EXTENSIONS.iter().map(move |extension| paths::join(folder, &format!("{name}.{extension}")))
        });
        candidates.into_iter().find(|path| snapshot.file(path).is_some())
    }

    /// The files and folders that a glob of projects names.
    pub fn expand(&self, folder: &str, glob: &str) -> Vec<String> {
        let pattern = Pattern::glob(folder, glob);
        let below = self.machine.modules.sources.snapshot.below(pattern.folder().unwrap_or(folder));
        let mut folders: Vec<&str> = below.iter().map(|file| paths::parent(&file.path)).collect();
        folders.dedup();
        let folders = folders.into_iter().flat_map(|folder| [folder].into_iter().chain(paths::ancestors(folder)));
        let all: std::collections::BTreeSet<&str> = below.iter().map(|file| &*file.path).chain(folders).collect();
        all.into_iter()
            .filter(|path| pattern.matches(path) && !path.contains("node_modules"))
            .map(String::from)
            .collect()
    }
}

impl Entry {
    pub fn pattern(self, folder: &str) -> Pattern {
        if self.is_regex { Pattern::regex(folder, &self.text) } else { Pattern::glob(folder, &self.text) }
            .at(self.place)
    }
}

/// The first line of `content` that has `text`, as it is or as JSON spells it.
pub fn place_in(content: &str, file: FilePath, text: &str) -> Place {
    let quoted = serde_json::Value::from(text).to_string();
    let line = content
        .lines()
        .position(|line| line.contains(&quoted))
        .or_else(|| content.lines().position(|line| line.contains(text)));
    Place { file, line: line.unwrap_or(0) as u32 + 1, column: 1 }
}

pub fn data(path: &str, mut text: String) -> Result<serde_json::Value, String> {
    match paths::extension(path) {
        "yml" | "yaml" => {
            let aliases = serde_saphyr::alias_limits! { max_total_replayed_events: crate::limits::YAML_REPEATS };
            let options = serde_saphyr::options! { alias_limits: aliases };
            serde_saphyr::from_str_with_options(&text, options).map_err(|error| error.to_string())
        }
        "toml" => toml::from_str(&text).map_err(|error| error.message().to_owned()),
        _ => {
            json_strip_comments::strip(&mut text).map_err(|error| error.to_string())?;
            serde_json::from_str(&text).map_err(|error| error.to_string())
        }
    }
}
