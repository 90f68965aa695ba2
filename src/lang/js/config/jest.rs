//! Jest's configuration: `testMatch`, `testRegex`, ignore patterns, roots, presets and projects.

use super::patterns::{Pattern, rooted};
use super::reader::Reader;
use super::scripts::Invocation;
use super::{Alias, Defaults};
use crate::lang::js::eval::{Object, Value};
use crate::lang::js::resolver::Resolved;
use crate::paths;

pub const MATCH: [&str; 2] = ["**/__tests__/**/*.?([mc])[jt]s?(x)", "**/?(*.)+(spec|test).?([mc])[jt]s?(x)"];

pub fn read<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = reader.file.as_deref().map_or(invocation.folder.as_str(), paths::parent).to_owned();
    let given = invocation.flag("rootDir").last().map(|root| rooted(&invocation.folder, root));
    let root = given.or_else(|| reader.path(config, "rootDir", &folder)).unwrap_or(folder);
    let projects = reader.get(config, "projects");
    let mut items = vec![];
    reader.items(&projects, true, &mut items);
    let (first, file) = (reader.found.collectors.len(), reader.file.clone());
    for (item, _) in &items {
        match reader.machine.force(item) {
            Value::Text(glob) => reader.expand(&root, &glob).iter().for_each(|path| project_at(reader, path)),
            inline @ Value::Object(_) => {
                let root = reader.path(&inline, "rootDir", &root).unwrap_or(root.clone());
                project(reader, &inline, &root, invocation);
            }
            _ => {}
        }
        reader.file = file.clone();
    }
    if reader.found.collectors.len() == first {
        project(reader, config, &root, invocation);
    }
}

/// A project that is named by its folder or by its config file.
fn project_at(reader: &mut Reader<'_, '_>, path: &str) {
    let is_file = reader.machine.modules.sources.snapshot.file(path).is_some();
    if is_file && !super::files::EXTENSIONS.contains(&paths::extension(path)) {
        return;
    }
    let folder = if is_file { paths::parent(path) } else { path };
    let file = if is_file { Some(path.to_owned()) } else { reader.find_config(path, &["jest.config", "package"]) };
    let config = file.map_or(Value::Nothing, |file| reader.load(&file));
    let root = reader.path(&config, "rootDir", folder).unwrap_or(folder.to_owned());
    project(reader, &config, &root, &Invocation::bare(reader.runner, folder));
}

/// The config over its preset, when that is a file of the project.
fn with_preset<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, root: &str) -> Option<Value<'a>> {
    let preset = reader.get(config, "preset").as_text().filter(|preset| preset.starts_with(['.', '<']))?;
    let modules = reader.machine.modules;
    let found = ["/jest-preset", ""].iter().find_map(|suffix| {
        match modules.resolve("package.json", &format!("/{}{suffix}", rooted(root, &preset))) {
            Resolved::File(file) => Some(file),
            _ => None,
        }
    });
    let own = reader.file.clone();
    let preset = reader.load(&found?.path);
    reader.file = own;
    let (Value::Object(preset), Value::Object(config)) = (preset, config) else { return None };
    Some(Value::Object(
        Object { entries: [&preset.entries[..], &config.entries].concat(), is_open: config.is_open }.into(),
    ))
}

fn project<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, root: &str, invocation: &Invocation) {
    let config = &with_preset(reader, config, root).unwrap_or(config.clone());
    let mut collector = reader.collector(config, root, "setupFiles setupFilesAfterEnv globalSetup");
    collector.defaults = Defaults { timeout: reader.get(config, "testTimeout").as_count(), retries: None };
    let from_script =
        |names| invocation.flag(names).into_iter().map(|text| Pattern::regex(root, text).at(invocation.place.clone()));

    let regexes = reader
        .entries(config, "testRegex")
        .known
        .into_iter()
        .map(|entry| Pattern::regex(root, &entry.text).at(entry.place));
    collector.include = regexes.chain(from_script("testRegex")).collect();
    collector
        .include
        .extend(invocation.flag("testMatch").iter().map(|glob| Pattern::glob(root, glob).at(invocation.place.clone())));
    if collector.include.is_empty() {
        let entries = reader.entries(config, "testMatch");
        for entry in entries.known {
            let (list, glob) = entry
                .text
                .strip_prefix('!')
                .map_or((&mut collector.include, &*entry.text), |glob| (&mut collector.exclude, glob));
            // Globs are matched against absolute paths, so `**` reaches above the root.
            list.push(Pattern::glob(if glob.starts_with("**") { "" } else { root }, glob).at(entry.place));
        }
        collector.include.extend(MATCH.iter().filter(|_| entries.needs_default).map(|glob| Pattern::glob(root, glob)));
    }
    for key in ["testPathIgnorePatterns", "modulePathIgnorePatterns"] {
        let entries = reader.entries(config, key).known.into_iter().filter(|entry| entry.is_certain);
        collector.exclude.extend(entries.map(|entry| Pattern::regex(root, &entry.text).at(entry.place)));
    }
    collector.exclude.extend(from_script("testPathIgnorePatterns"));
    let positional = invocation.paths.iter().map(|text| {
        if text.contains('*') { Pattern::part("") } else { Pattern::regex(root, text.trim_start_matches("./")) }
    });
    collector.filters = positional
        .map(|filter| filter.at(invocation.place.clone()))
        .chain(from_script("testPathPattern testPathPatterns"))
        .collect();
    collector.within = reader
        .entries(config, "roots")
        .known
        .into_iter()
        .map(|entry| Pattern::glob(&rooted(root, &entry.text), "**").at(entry.place))
        .collect();
    reader.found.collectors.push(collector);

    if let Value::Object(mapper) = reader.get(config, "moduleNameMapper") {
        for (find, to) in &mapper.entries {
            let to = reader.machine.force(to).as_text().or_else(|| reader.get(to, "0").as_text());
            reader.found.aliases.extend(to.and_then(|to| Alias::new(root, &Value::Regex(find.clone()), &to, true)));
        }
    }
}
