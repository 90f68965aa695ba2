//! Which modules are test code, and which test files use them.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::snapshots;
use crate::lang::Project;
use crate::lang::js::JsProject;
use crate::lang::js::modules::{Module, Modules};
use crate::lang::js::parse::Dialect;
use crate::lang::js::resolver::Resolved;
use crate::model::FilePath;
use crate::paths;
use crate::snapshot::File;

/// Words of a path that mark test code: `__tests__/`, `a.spec.ts`, `test-utils.ts`, `testHelpers.ts`.
static TEST_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[/._-])(tests?|specs?|testing|e2e|cypress|testutils?|testkit)([/._A-Z-])|[a-z](Test|Spec)s?[A-Z.]")
        .expect("a valid pattern")
});
/// File names that mark test code only together with an import of `assert`, which code under test uses too.
static ASSERTING_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)assert|check|expect|helper|verif").expect("a valid pattern"));
/// Packages that only test code imports.
static TEST_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    let names = "ava|bun:test|chai|earl|expect|expect-type|node:test|should|sinon|supertest|tap|tape|tsd|uvu|vitest";
    Regex::new(&format!("^({names}|@jest/globals|@playwright/test|@testing-library)($|/)")).expect("a valid pattern")
});
static SPECIFIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u:\b)(?:from|require|import)[ (]*['"]([^'"\n]+)['"]"#).expect("a valid pattern"));
/// A call of a global that only tests have.
static GLOBAL_EXPECT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)(^[ \t]*|=> |await |return )(expect\(|cy\.)").expect("a valid pattern"));
/// Without one of these words a module neither asserts nor declares a test.
static CHECKING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"expect|[Aa]ssert|should|throw |(?-u:\b)(it|test|describe|t|cy)[.(]|[a-z]By[A-Z]")
        .expect("a valid pattern")
});

/// What a file's text shows, without parsing it.
#[derive(Default)]
struct Glance {
    specifiers: Vec<String>,
    uses_test_library: bool,
    may_check: bool,
    has_exports: bool,
}

fn glance<'a>(modules: &Modules<'a>, file: &File) -> &'a Glance {
    modules.sources.derived(file, 0, || {
        let Ok(text) = modules.sources.snapshot.text(file) else { return Glance::default() };
        let specifiers: Vec<_> = SPECIFIER.captures_iter(&text).map(|found| found[1].to_owned()).collect();
        let defines_expect = text.contains("function expect(") || text.contains("import.meta.vitest");
        let uses_test_library = specifiers.iter().any(|specifier| TEST_PACKAGE.is_match(specifier))
            || !defines_expect && GLOBAL_EXPECT.is_match(&text);
        Glance {
            specifiers,
            uses_test_library,
            may_check: CHECKING.is_match(&text),
            has_exports: text.contains("export"),
        }
    })
}

/// Whether a file is test code, whose assertions count for the tests that call it.
pub fn is_test_code(modules: &Modules<'_>, file: &File) -> bool {
    TEST_PATH.is_match(&file.path) || {
        let seen = glance(modules, file);
        let imports_assert =
            || seen.specifiers.iter().any(|name| name.trim_start_matches("node:").starts_with("assert"));
        seen.uses_test_library || ASSERTING_NAME.is_match(paths::file_name(&file.path)) && imports_assert()
    }
}

fn imports<'a>(modules: &Modules<'a>, file: &File) -> impl Iterator<Item = &'a File> {
    glance(modules, file).specifiers.iter().filter_map(|specifier| match modules.resolve(&file.path, specifier) {
        Resolved::File(imported) if is_script(imported) => Some(imported),
        _ => None,
    })
}

fn is_script(file: &File) -> bool {
    Dialect::of(paths::extension(&file.path)).is_some()
}

/// `file` and the test code that it imports, directly or through other test code.
pub fn around<'a>(modules: &Modules<'a>, file: &'a File) -> Vec<Module<'a>> {
    let (mut found, mut seen, mut next) = (vec![file], FxHashSet::from_iter([&file.path]), 0);
    while let Some(importer) = found.get(next).copied() {
        found.extend(imports(modules, importer).filter(|file| seen.insert(&file.path) && is_test_code(modules, file)));
        next += 1;
    }
    found.into_iter().filter_map(|file| modules.module(file)).collect()
}

pub fn helper_users(project: &JsProject<'_>, changed: &[FilePath]) -> Vec<FilePath> {
    let (modules, snapshot) = (&project.modules, project.modules.sources.snapshot);
    let mut users: Vec<FilePath> = changed.iter().filter_map(|path| snapshots::owner(snapshot, path)).collect();
    let is_helper = |file: &&File| {
        is_script(file) && is_test_code(modules, file) && {
            let seen = glance(modules, file);
            seen.may_check && (seen.has_exports || project.select(file).runner.is_none())
        }
    };
    let mut open: Vec<&File> = changed.iter().filter_map(|path| snapshot.file(path)).filter(is_helper).collect();
    if open.is_empty() {
        return users;
    }
    let may_import = |file: &&File| {
        let is_beside_helper = || open.iter().any(|helper| paths::parent(&helper.path) == paths::parent(&file.path));
        is_script(file)
            && (TEST_PATH.is_match(&file.path) || project.select(file).runner.is_some() || is_beside_helper())
    };
    let edges = |file| imports(modules, file).map(move |imported| (&imported.path, file));
    let mut importers = FxHashMap::<_, Vec<&File>>::default();
    for (imported, importer) in snapshot.files().par_iter().filter(may_import).flat_map_iter(edges).collect::<Vec<_>>()
    {
        importers.entry(imported).or_default().push(importer);
    }
    while let Some(helper) = open.pop() {
        for importer in importers.remove(&helper.path).unwrap_or_default() {
            users.extend(project.select(importer).runner.map(|_| importer.path.clone()));
            open.push(importer);
        }
    }
    users.sort();
    users.dedup();
    users
}
