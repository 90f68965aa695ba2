//! The first inputs of each target, made from the cases in `fixtures/`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use testdelta::fuzzing;
use toml::Table;

pub const LANGUAGES: [(&str, &[&str]); 6] = [
    ("js", &[".js", ".ts", ".tsx"]),
    ("go", &[".go"]),
    ("python", &[".py"]),
    ("php", &[".php"]),
    ("swift", &[".swift"]),
    ("rust", &[".rs"]),
];

/// Source files that are read as configuration.
const CONFIG_MARKS: [&str; 5] = [".config.", ".conf.", "conftest.py", "Package.swift", "Pest.php"];

const OWN_FILES: &str = r#"
=== .testdelta/config.toml
include = ["checks/**"]
test-functions = ["check"]
accepted-skip-reason = '#\d+'
rules = { removed = "error" }
overrides = [{ paths = ["tests"], rules = { focused = "off" } }]
=== +.testdelta/links.toml
one = { from = "test/a.test.ts > adds", into = "tests/test_a.py > test_adds", reason = "ported" }
two = { from = "a > b", into = "a > c", unlinked = true }
"#;

pub fn write(folder: &Path) -> io::Result<()> {
    let save = |target: &str, case: &Path, input: &str| {
        fs::create_dir_all(folder.join(target))?;
        fs::write(folder.join(target).join(case.file_stem().unwrap_or_default()), input)
    };
    save("configs", Path::new("own-files"), OWN_FILES)?;
    let fixtures = fixtures()?;
    for path in fixtures.iter().filter(|path| path.extension().is_some_and(|end| end == "toml")) {
        let parts = parts(&fs::read_to_string(path)?.parse().map_err(io::Error::other)?);
        let project = joined(parts.iter());
        for (language, ends) in LANGUAGES {
            if parts.iter().any(|(name, _)| has_end(name, ends)) {
                save(language, path, &project)?;
            }
        }
        save("configs", path, &joined(parts.iter().filter(|(name, _)| is_config(name))))?;
        if let Some((inventories, report)) = fuzzing::written_for(project.as_bytes()) {
            save("inventories", path, &inventories)?;
            save("report", path, &report)?;
        }
        let own_name = path.with_extension("").display().to_string();
        let is_its_report =
            |xml: &&PathBuf| xml.to_str().is_some_and(|xml| xml.starts_with(&own_name) && xml.ends_with(".xml"));
        for xml in fixtures.iter().filter(is_its_report) {
            save("results", xml, &format!("{project}\n=== {}\n{}", fuzzing::RESULTS, fs::read_to_string(xml)?))?;
        }
    }
    Ok(())
}

fn fixtures() -> io::Result<Vec<PathBuf>> {
    let areas = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures"))?;
    areas.filter_map(|area| fs::read_dir(area.ok()?.path()).ok()).flatten().map(|file| Ok(file?.path())).collect()
}

/// The files of a case, or of a project in `fixtures/results`, which has one side.
fn parts(case: &Table) -> Vec<(String, String)> {
    let side = |name: &str| case.get(name).and_then(toml::Value::as_table);
    let base = side("base").unwrap_or(case).iter().map(|file| ("", file));
    let head = side("head").into_iter().flatten().map(|file| (if file.1.is_str() { "+" } else { "-" }, file));
    let part = |(sign, (path, text)): (&str, (&String, &toml::Value))| {
        (format!("{sign}{path}"), text.as_str().unwrap_or_default().to_owned())
    };
    base.chain(head).map(part).collect()
}

fn joined<'a>(parts: impl Iterator<Item = &'a (String, String)>) -> String {
    parts.map(|(name, text)| format!("\n=== {name}\n{text}")).collect()
}

fn has_end(name: &str, ends: &[&str]) -> bool {
    ends.iter().any(|end| name.ends_with(end))
}

fn is_config(name: &str) -> bool {
    CONFIG_MARKS.iter().any(|mark| name.contains(mark)) || !LANGUAGES.iter().any(|(_, ends)| has_end(name, ends))
}
