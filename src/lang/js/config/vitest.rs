//! Vitest's configuration: `test.include`, `test.exclude`, projects and workspaces.

use super::patterns::{Pattern, rooted};
use super::reader::Reader;
use super::scripts::Invocation;
use super::{Alias, Defaults};
use crate::lang::js::eval::Value;
use crate::paths;

pub const NAMES: [&str; 2] = ["vitest.config", "vite.config"];
pub const INCLUDE: [&str; 1] = ["**/*.{test,spec}.?(c|m)[jt]s?(x)"];
pub const EXCLUDE: [&str; 4] =
    ["**/node_modules/**", "**/dist/**", "**/cypress/**", "**/.{idea,git,cache,output,temp}/**"];
const TYPE_TESTS: [&str; 1] = ["**/*.{test,spec}-d.?(c|m)[jt]s?(x)"];

pub fn read<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let root =
        invocation.flag("root r").last().map_or(invocation.folder.clone(), |root| rooted(&invocation.folder, root));
    let mut projects = reader.get(config, "test.projects");
    if projects.is_truthy() != Some(true) {
        projects = reader.get(config, "test.workspace");
    }
    let workspace = projects.as_text().map(|path| rooted(&root, &path));
    if let Some(workspace) = workspace.or_else(|| reader.find_config(&root, &["vitest.workspace", "vitest.projects"])) {
        projects = reader.load(&workspace);
    }
    let mut items = vec![];
    reader.items(&projects, true, &mut items);
    let items: Vec<_> = items.iter().map(|(item, _)| reader.machine.force(item)).collect();
    let negated: Vec<_> =
        items.iter().filter_map(|item| Some(Pattern::glob(&root, item.as_text()?.strip_prefix('!')?))).collect();
    let (first, file) = (reader.found.collectors.len(), reader.file.clone());
    for item in &items {
        match item {
            Value::Text(glob) if !glob.starts_with('!') => {
                for path in reader
                    .expand(&root, glob)
                    .into_iter()
                    .filter(|path| !negated.iter().any(|negated| negated.covers(path)))
                {
                    project_at(reader, &path);
                }
            }
            Value::Object(_) => {
                let base = match reader.get(item, "extends") {
                    Value::Bool(true) => config.clone(),
                    Value::Text(path) => reader.load(&rooted(&root, &path)),
                    _ => Value::Nothing,
                };
                let merged = reader.machine.merged(&base, item);
                project(reader, &merged, &root, invocation);
            }
            _ => {}
        }
        reader.file = file.clone();
    }
    if reader.found.collectors.len() == first || items.iter().any(|item| item.is_truthy().is_none()) {
        project(reader, config, &root, invocation);
    }
}

/// A project that is named by its folder or by its config file.
fn project_at(reader: &mut Reader<'_, '_>, path: &str) {
    let is_file = reader.machine.modules.sources.snapshot.file(path).is_some();
    if is_file && !paths::file_name(path).starts_with("vite") {
        return;
    }
    let (file, folder) =
        if is_file { (Some(path.to_owned()), paths::parent(path)) } else { (reader.find_config(path, &NAMES), path) };
    let config = file.map_or(Value::Nothing, |file| reader.load(&file));
    project(reader, &config, folder, &Invocation::bare(reader.runner, folder));
}

fn project<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, folder: &str, invocation: &Invocation) {
    let root = reader
        .path(config, "test.root", folder)
        .or_else(|| reader.path(config, "root", folder))
        .unwrap_or(folder.to_owned());
    let given = invocation.flag("dir").last().map(|dir| rooted(&root, dir));
    let dir = given.or_else(|| reader.path(config, "test.dir", &root)).unwrap_or(root.clone());
    let mut collector = reader.collector(config, &root, "test.setupFiles test.globalSetup");
    collector.defaults = Defaults {
        timeout: reader.get(config, "test.testTimeout").as_count(),
        retries: reader.get(config, "test.retry").as_count(),
    };

    let mut type_tests = collector.clone();
    if !invocation.flag("typecheck typecheck.only typecheck.enabled").is_empty()
        || matches!(reader.get(config, "test.typecheck"), Value::Object(_))
    {
        reader.include(&mut type_tests, config, "test.typecheck.include", &dir, &TYPE_TESTS);
        reader.exclude(&mut type_tests, config, "test.typecheck.exclude", &dir, &EXCLUDE);
    }
    reader.include(&mut collector, config, "test.include", &dir, &INCLUDE);
    reader.exclude(&mut collector, config, "test.exclude", &dir, &EXCLUDE);
    collector.in_source =
        reader.entries(config, "test.includeSource").known.into_iter().map(|entry| entry.pattern(&dir)).collect();
    collector
        .exclude
        .extend(invocation.flag("exclude").iter().map(|glob| Pattern::glob(&dir, glob).at(invocation.place.clone())));
    collector.filters = invocation
        .paths
        .iter()
        .map(|part| Pattern::part(part.trim_end_matches('*')).at(invocation.place.clone()))
        .collect();
    reader.found.collectors.extend(
        [collector, type_tests]
            .into_iter()
            .filter(|collector| !collector.include.is_empty() || !collector.in_source.is_empty()),
    );

    for key in ["resolve.alias", "test.alias"] {
        let pairs: Vec<_> = match reader.get(config, key) {
            Value::Object(object) => {
                object.entries.iter().map(|(find, to)| (Value::Text(find.clone()), reader.machine.force(to))).collect()
            }
            Value::List(list) => {
                list.items.iter().map(|item| (reader.get(item, "find"), reader.get(item, "replacement"))).collect()
            }
            _ => vec![],
        };
        reader
            .found
            .aliases
            .extend(pairs.iter().filter_map(|(find, to)| Alias::new(&root, find, &to.as_text()?, false)));
    }
}
