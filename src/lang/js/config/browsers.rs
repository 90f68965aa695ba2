//! The configuration of the runners that drive a browser: Playwright, Cypress and WebdriverIO.

use super::Defaults;
use super::patterns::Pattern;
use super::reader::{Entry, Reader};
use super::scripts::Invocation;
use crate::lang::js::eval::{ROOT, Value};
use crate::paths;

fn config_folder(reader: &Reader<'_, '_>, invocation: &Invocation) -> String {
    reader.file.as_deref().map_or(invocation.folder.as_str(), paths::parent).to_owned()
}

pub fn playwright<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = config_folder(reader, invocation);
    let projects = reader.get(config, "projects");
    let mut items = vec![];
    reader.items(&projects, true, &mut items);
    let mut projects: Vec<_> = items
        .iter()
        .map(|(item, _)| reader.machine.force(item))
        .filter(|item| matches!(item, Value::Object(_)))
        .collect();
    projects.extend(projects.is_empty().then_some(Value::Nothing));
    for project in &projects {
        let mut holder =
            |key| if matches!(reader.get(project, key), Value::Nothing | Value::Unknown) { config } else { project };
        let [dir, matching, ignoring, timeout, retries] =
            ["testDir", "testMatch", "testIgnore", "timeout", "retries"].map(&mut holder);
        let mut collector = reader.collector(config, &folder, "globalSetup");
        collector.root = reader.path(dir, "testDir", &folder).unwrap_or(folder.clone());
        collector.defaults = Defaults {
            timeout: reader.get(timeout, "timeout").as_count(),
            retries: reader.get(retries, "retries").as_count(),
        };
        // A glob may start anywhere in the path.
        let anywhere =
            |entry: Entry| match entry.is_regex || entry.text.starts_with(ROOT) || entry.text.starts_with("**/") {
                true => entry.pattern(""),
                false => Pattern::glob("", &format!("**/{}", entry.text)).at(entry.place),
            };
        let entries = reader.entries(matching, "testMatch");
        collector.include = entries.known.into_iter().map(anywhere).collect();
        collector.include.extend(entries.needs_default.then(|| Pattern::glob("", "**/*.@(spec|test).?(c|m)[jt]s?(x)")));
        collector.exclude = reader
            .entries(ignoring, "testIgnore")
            .known
            .into_iter()
            .filter(|entry| entry.is_certain)
            .map(anywhere)
            .collect();
        collector.within = vec![Pattern::glob(&collector.root, "**").at(collector.place.clone())];
        collector.root = if paths::below(&folder, &collector.root).is_some() { folder.clone() } else { collector.root };
        reader.found.collectors.push(collector);
    }
}

pub fn cypress<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = config_folder(reader, invocation);
    let is_legacy = reader.file.as_ref().is_some_and(|file| file.ends_with("cypress.json"));
    let end_to_end = if is_legacy { "cypress/integration/**/*" } else { "cypress/e2e/**/*.cy.{js,jsx,ts,tsx}" };
    for (kind, default) in [("e2e", end_to_end), ("component", "**/*.cy.{js,jsx,ts,tsx}")] {
        let own = reader.get(config, kind);
        if kind == "component" && matches!(own, Value::Nothing) {
            continue;
        }
        let settings = reader.machine.merged(config, &own);
        let mut collector = reader.collector(&settings, &folder, "supportFile");
        reader.support(&mut collector, &folder, &format!("cypress/support/{kind}"));
        reader.include(&mut collector, &settings, "specPattern", &folder, &[default]);
        let excluded =
            reader.entries(&settings, "excludeSpecPattern").known.into_iter().filter(|entry| entry.is_certain);
        // A pattern with no folder in it is matched against the file's name.
        let by_name = |entry: Entry| {
            if entry.text.contains('/') {
                entry.pattern(&folder)
            } else {
                Pattern::glob(&folder, &format!("**/{}", entry.text)).at(entry.place)
            }
        };
        collector.exclude.extend(excluded.map(by_name));
        collector.defaults.retries =
            ["retries", "retries.runMode"].iter().find_map(|key| reader.get(&settings, key).as_count());
        reader.found.collectors.push(collector);
    }
}

pub fn webdriverio<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = config_folder(reader, invocation);
    let mut collector = reader.collector(config, &folder, "");
    reader.include(&mut collector, config, "specs", &folder, &["**/*.e2e.{js,ts}", "test/specs/**/*"]);
    reader.exclude(&mut collector, config, "exclude", &folder, &[]);
    collector.defaults.timeout = reader.get(config, "mochaOpts.timeout").as_count();
    reader.found.collectors.push(collector);
}
