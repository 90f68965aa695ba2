//! Which files pytest or unittest looks for tests in.

use std::sync::{LazyLock, OnceLock};

use super::PythonProject;
use super::names::{Names, Reach};
use super::settings::{Settings, Words, fnmatch};
use crate::lang::Selection;
use crate::model::{Condition, Diagnostic, Place};
use crate::paths;

pub const PYTEST: &str = "pytest";
pub const UNITTEST: &str = "unittest";

/// The files that make a folder a project of its own, from which the runner is started.
const PROJECT_FILES: [&str; 2] = ["pyproject.toml", "setup.py"];

/// The files, beside lists of requirements, in which a project names its tools.
const TOOL_FILES: [&str; 8] =
    ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "noxfile.py", "hatch.toml", "Pipfile", "Makefile"];

static DEFAULTS: LazyLock<Settings> = LazyLock::new(Settings::default);

/// What one folder's own files say, read when first needed.
#[derive(Default)]
pub struct Folder {
    settings: OnceLock<Option<Settings>>,
    names_pytest: OnceLock<bool>,
    /// `collect_ignore` and `collect_ignore_glob`, where its `conftest.py` sets them.
    ignores: OnceLock<[Option<Ignores>; 2]>,
}

struct Ignores {
    patterns: Vec<Ignore>,
    problem: Option<Diagnostic>,
}

struct Ignore {
    pattern: String,
    when: Condition,
    place: Place,
}

impl Folder {
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let of_settings = self.settings.get().into_iter().flatten().map(|settings| &settings.problem);
        let of_ignores = self.ignores.get().into_iter().flatten().flatten().map(|ignores| &ignores.problem);
        of_settings.chain(of_ignores).flatten().cloned()
    }
}

impl PythonProject<'_> {
    /// The nearest configuration, unless an outer one excludes `path` from its `testpaths`, as it does a sample project.
    pub(super) fn settings(&self, path: &str) -> &Settings {
        let all = self.folders(path).filter_map(|(name, folder)| {
            folder.settings.get_or_init(|| Settings::in_folder(self.sources.snapshot, name)).as_ref()
        });
        let excludes = |outer: &Settings| {
            covering(&outer.testpaths, path).and_then(|start| excluded(outer, start, path)).is_some()
        };
        all.reduce(|nearest, outer| if excludes(outer) { outer } else { nearest }).unwrap_or(&DEFAULTS)
    }

    /// Whether anything around `path` speaks of pytest.
    pub(super) fn uses_pytest(&self, path: &str) -> bool {
        self.settings(path).file.is_some()
            || self.folders(path).any(|(name, folder)| *folder.names_pytest.get_or_init(|| self.names_pytest(name)))
    }

    pub(super) fn selection(&self, path: &str) -> Selection {
        let settings = self.settings(path);
        let named = covering(&settings.testpaths, path);
        let runner = if settings.python_files.match_path(path) || named == Some(path) {
            PYTEST
        } else if paths::file_name(path).starts_with("test") && !self.uses_pytest(path) {
            UNITTEST
        } else {
            let reason = format!("its name matches none of `{}`", settings.python_files.words.join(" "));
            return Selection::none(reason).because_of(settings.python_files.place.clone());
        };
        let root = settings.file.as_ref().map_or("", |file| paths::parent(file));
        if named.is_none() && self.is_outside_testpaths(settings, root, path) {
            return Selection::none("it is outside `testpaths`").because_of(settings.testpaths.place.clone());
        }
        let start = named.unwrap_or(if settings.norecursedirs.place.is_some() { root } else { "" });
        if let Some(selection) = excluded(settings, start, path) {
            return selection;
        }
        if let Some(ignore) = self.ignores(path).into_iter().find(|ignore| ignore.when.is_always()) {
            return Selection::none("`conftest.py` tells pytest to ignore it").because_of(Some(ignore.place.clone()));
        }
        let config = settings.file.as_ref().map(|file| Place::line(file, 1));
        Selection::by(runner, "its name is that of a test file")
            .because_of(settings.python_files.place.clone().or(config))
    }

    /// What must hold for no `conftest.py` to ignore `path`.
    pub(super) fn collected_if(&self, path: &str) -> Condition {
        let conditions = self.ignores(path).into_iter().filter(|ignore| !ignore.when.is_always());
        Condition::all(conditions.map(|ignore| ignore.when.negated()))
    }

    /// pytest heeds `testpaths` only when one of them exists and it is started beside its configuration.
    fn is_outside_testpaths(&self, settings: &Settings, root: &str, path: &str) -> bool {
        let snapshot = self.sources.snapshot;
        let exists = |word: &String| {
            word.contains(['*', '?', '[']) || snapshot.file(word).is_some() || !snapshot.below(word).is_empty()
        };
        let is_project = |folder| PROJECT_FILES.iter().any(|name| snapshot.file(&paths::join(folder, name)).is_some());
        settings.testpaths.words.iter().any(exists)
            && !paths::ancestors(path).take_while(|folder| *folder != root).any(is_project)
    }

    fn folders<'p>(&self, path: &'p str) -> impl Iterator<Item = (&'p str, &Folder)> {
        paths::ancestors(path).filter_map(|name| Some((name, self.folders.get(name)?)))
    }

    fn names_pytest(&self, folder: &str) -> bool {
        let snapshot = self.sources.snapshot;
        let is_tool_file = |name: &str| {
            TOOL_FILES.contains(&name)
                || name.starts_with(".github/workflows/")
                || name.split('/').next().is_some_and(|first| first.contains("requirements"))
        };
        let files =
            snapshot.below(folder).iter().filter(|file| paths::below(folder, &file.path).is_some_and(is_tool_file));
        self.modules.inside(folder, "conftest").is_some()
            || files.filter_map(|file| snapshot.text(file).ok()).any(|text| text.contains("pytest"))
    }

    /// Each file or folder answers to the nearest `conftest.py` above it that sets the list.
    fn ignores(&self, path: &str) -> Vec<&Ignore> {
        let mut found = vec![];
        for list in 0..2 {
            let mut unjudged = vec![path];
            for (name, folder) in self.folders(path) {
                if let Some(ignores) = &folder.ignores.get_or_init(|| self.read_ignores(name))[list] {
                    let fits = |pattern, part: &&str| if list == 0 { pattern == *part } else { fnmatch(pattern, part) };
                    found.extend(
                        ignores.patterns.iter().filter(|it| unjudged.iter().any(|part| fits(&it.pattern, part))),
                    );
                    unjudged.clear();
                }
                unjudged.push(name);
            }
        }
        found
    }

    fn read_ignores(&self, folder: &str) -> [Option<Ignores>; 2] {
        let conftest = self.modules.inside(folder, "conftest").and_then(|stem| self.open(self.modules.file(stem)?));
        ["collect_ignore", "collect_ignore_glob"].map(|list| {
            let conftest = conftest?;
            let names = Names::new(self, conftest.path);
            let sites = names.global(conftest, list, Reach::Tests);
            let (mut patterns, mut unknown) = (vec![], None);
            for site in &sites {
                let items = names.items_at(&[*site]);
                unknown = unknown.or(items.computed.first().copied());
                for item in items.known {
                    let when = names.runs_if(*site).and(names.runs_if(item));
                    match names.literal(item).node.string() {
                        Some(name) => {
                            patterns.push(Ignore { pattern: paths::join(folder, &name), when, place: item.place() })
                        }
                        None => unknown = unknown.or(Some(item)),
                    }
                }
            }
            let message = format!("part of `{list}` is computed, so the files that it names are still read for tests");
            let problem =
                unknown.map(|at| Diagnostic::warning("unknown-config", at.path, Some(at.node.line()), message));
            (!sites.is_empty()).then_some(Ignores { patterns, problem })
        })
    }
}

/// `path` or the nearest of its folders that `testpaths` names.
fn covering<'p>(testpaths: &Words, path: &'p str) -> Option<&'p str> {
    let is_named = |part: &&str| testpaths.words.iter().any(|word| word == part || fast_glob::glob_match(word, part));
    paths::upward(path).find(is_named)
}

/// Why the walk from `start` never gets to `path`.
fn excluded(settings: &Settings, start: &str, path: &str) -> Option<Selection> {
    let mut walked = paths::upward(path).take_while(|part| part.len() > start.len());
    walked.find_map(|part| {
        let (option, words) = if part != path && settings.norecursedirs.match_path(part) {
            ("norecursedirs", &settings.norecursedirs)
        } else if settings.ignore.words.iter().any(|word| word == part) {
            ("--ignore", &settings.ignore)
        } else if settings.ignore_glob.words.iter().any(|word| fnmatch(word, part)) {
            ("--ignore-glob", &settings.ignore_glob)
        } else {
            return None;
        };
        Some(Selection::none(format!("`{option}` leaves it out")).because_of(words.place.clone()))
    })
}
