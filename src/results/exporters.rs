//! Undoing each exporter's naming: from a result to the homes and names that its test may have.

use super::addresses::{Family, without_extension};
use super::index::Homes;
use super::junit::{Case, Report};
use super::titles::words;
use crate::lang::language_of;

/// How many last parts of a name may be a row or a subtest that only the runner knows.
const RUN_TIME_LEVELS: usize = 8;

/// One way to read a result.
pub struct Reading<'r, 'h> {
    /// `None` when the result does not say.
    pub homes: Option<&'h [usize]>,
    pub name: String,
    /// The row, where it is written apart from the name.
    pub case: Option<&'r str>,
}

/// Likeliest first. Empty when the result is plainly not of this family.
pub fn readings<'r, 'h>(family: Family, homes: &'h Homes, report: &'r Report, case: &'r Case) -> Vec<Reading<'r, 'h>> {
    match family {
        Family::Go => gotestsum(homes, case),
        Family::Rust => nextest(homes, case),
        Family::Php => phpunit(homes, report, case),
        Family::Python => pytest(homes, case),
        Family::Titles => titled(homes, report, case),
    }
}

/// The homes of a file that an exporter names, in any platform's spelling.
fn of_file<'h>(homes: &'h Homes, file: &str) -> &'h [usize] {
    homes.at(without_extension(file.replace('\\', "/").trim_start_matches(['.', '/'])))
}

/// `name`, then each shorter start of it with the rest.
fn starts<'r>(name: &'r str, separator: &'r str) -> impl Iterator<Item = (&'r str, Option<&'r str>)> {
    let cuts = name.rmatch_indices(separator).map(move |(at, _)| (&name[..at], Some(&name[at + separator.len()..])));
    [(name, None)].into_iter().chain(cuts.take(RUN_TIME_LEVELS))
}

/// `classname` is the import path, and `name` is `TestParent/sub_test#01`.
fn gotestsum<'r, 'h>(homes: &'h Homes, case: &'r Case) -> Vec<Reading<'r, 'h>> {
    let is_test = ["Test", "Fuzz", "Example"].iter().any(|start| case.name.starts_with(start));
    let packages = match homes.ending_in(&case.classname) {
        _ if !is_test => return vec![],
        [] if matches!(&*case.classname, "." | "") => None,
        [] => return vec![],
        packages => Some(packages),
    };
    let is_number = |text: &str| text.len() >= 2 && text.bytes().all(|byte| byte.is_ascii_digit());
    let reading = |(name, rest): (&str, _)| {
        let names =
            name.split('/').map(|part| part.rsplit_once('#').filter(|it| is_number(it.1)).map_or(part, |it| it.0));
        Reading { homes: packages, name: names.collect::<Vec<_>>().join("/"), case: rest }
    };
    starts(&case.name, "/").map(reading).collect()
}

/// `classname` is `crate`, `crate::test` or `crate::bin/name`, and `name` the path inside that binary.
fn nextest<'r, 'h>(homes: &'h Homes, case: &'r Case) -> Vec<Reading<'r, 'h>> {
    let (name, binary) = case.classname.split_once("::").unwrap_or((&case.classname, ""));
    let crates = Some(homes.ending_in(name)).filter(|crates| !crates.is_empty() && !case.name.contains(' '));
    let roots: &[&[&str]] = match binary.split_once('/') {
        _ if crates.is_none() => return vec![],
        Some(("bin", binary)) => &[&["bin", binary], &[]],
        Some(("example", binary)) => &[&["examples", binary]],
        Some((_, binary)) => &[&["benches", binary]],
        None if binary.is_empty() => &[&[]],
        None => &[&["tests", binary], &["tests"]],
    };
    let by_path = starts(&case.name, "::").flat_map(|(path, rest)| {
        roots.iter().map(move |root| Reading {
            homes: crates,
            name: words(root.iter().copied().chain(path.split("::"))),
            case: rest,
        })
    });
    let ends = std::iter::successors(Some(&*case.name), |path| Some(path.split_once("::")?.1)).take(RUN_TIME_LEVELS);
    let by_end =
        ends.map(|end| Reading { homes: None, name: words([name].into_iter().chain(end.split("::"))), case: None });
    by_path.chain(by_end).collect()
}

/// The file of an inherited test is that of its base class, so the suite's is asked first.
fn phpunit<'r, 'h>(homes: &'h Homes, report: &'r Report, case: &'r Case) -> Vec<Reading<'r, 'h>> {
    let files = report.suites_of(case).map(|suite| &suite.file).chain([&case.file]);
    let mut files = files.filter_map(|file| file.split("::").next()).filter(|file| file.ends_with(".php")).peekable();
    let class = case.classname.rsplit(['.', '\\']).next().unwrap_or_default();
    if files.peek().is_none() && (class.is_empty() || !case.classname.starts_with(char::is_uppercase)) {
        return vec![];
    }
    let file = files.next().map(|file| of_file(homes, file));
    let (name, row) =
        case.name.split_once(" with data set ").map_or((&*case.name, None), |(name, row)| (name, Some(row)));
    let reading = |name| Reading { homes: file, name, case: row.map(|row| row.trim_matches('"')) };
    // Pest's tests are in no class, and it puts each `describe` in backticks.
    let pest = file.map(|_| reading(words(name.split('→').map(|part| part.trim().trim_matches('`')))));
    [reading(words([class, name]))].into_iter().chain(pest).collect()
}

/// `classname` is the dotted path of the file and the classes, and `name` is `function[row]`.
/// `file` is where the function is defined, which for an inherited one is not where it is collected.
fn pytest<'r, 'h>(homes: &'h Homes, case: &'r Case) -> Vec<Reading<'r, 'h>> {
    let end = case.name.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(case.name.len());
    let (function, row) = match case.name.split_at(end) {
        (function, "") => (function, None),
        (function, row) if row.starts_with('[') => (function, row[1..].rsplit_once(']').map(|row| row.0)),
        (function, row) if row.starts_with(" (") || row.starts_with(" [") => (function, Some(&row[1..])),
        _ => return vec![],
    };
    let reading = |homes: &'h [usize], classes: Option<&str>| {
        let name = || words(classes.unwrap_or_default().split('.').chain([function]));
        (!homes.is_empty()).then(|| Reading { homes: Some(homes), name: name(), case: row })
    };
    let path = case.classname.replace('.', "/");
    let splits = || starts(&case.classname, ".");
    let mut found: Vec<_> =
        splits().filter_map(|(module, classes)| reading(homes.at(&path[..module.len()]), classes)).collect();
    if case.file.ends_with(".py") && found.iter().all(|reading| reading.homes.is_some_and(|homes| homes.len() > 1)) {
        let file = of_file(homes, &case.file);
        found.splice(..0, splits().filter_map(|(_, classes)| reading(file, classes)));
    }
    found
}

/// The module that pytest reports as one result, because it was skipped or could not be imported.
pub fn whole_module<'h>(homes: &'h Homes, case: &Case) -> &'h [usize] {
    if case.classname.is_empty() { homes.at(&case.name.replace('.', "/")) } else { &[] }
}

/// The file is in an attribute or stands in for the class. The suites are in `name`, in `classname` or nested.
fn titled<'r, 'h>(homes: &'h Homes, report: &'r Report, case: &'r Case) -> Vec<Reading<'r, 'h>> {
    let suite = &report.suites[case.suite];
    let is_file = |text: &&String| text.contains('.') && language_of(text).is_some();
    let declared = [&case.file].into_iter().chain(report.suites_of(case).map(|suite| &suite.file)).filter(is_file);
    // A title may end like a file's name, and mocha-junit-reporter makes it the class.
    let is_titled = case.name.ends_with(&case.classname);
    let standing_in = [&case.classname, &suite.name].into_iter().filter(|text| is_file(text) && !is_titled);
    let mut files = declared.chain(standing_in).map(|file| of_file(homes, file)).peekable();
    let file = files.peek().is_some().then(|| files.find(|homes| !homes.is_empty()).unwrap_or_default());
    let reading = |name| Reading { homes: file, name, case: None };
    let name = project(report, case).and_then(|it| case.name.strip_prefix(&format!("[{it}] "))).unwrap_or(&case.name);
    if is_file(&&case.classname) && !is_titled {
        return vec![reading(words([name]))];
    }
    let (alone, in_class) = (reading(words([name])), reading(words([&*case.classname, name])));
    if is_titled {
        return vec![alone, in_class];
    }
    let mut nested: Vec<_> = report.suites_of(case).map(|suite| &suite.name).filter(|name| !is_file(name)).collect();
    nested.reverse();
    let nested = reading(words(nested.into_iter().map(String::as_str).chain([name])));
    // Swift's class starts with its module, and Swift Testing adds a function's parentheses.
    let swift = case.classname.split('.').skip(1).chain(name.split('(').take(1));
    let swift = (!name.contains(' ') && !case.classname.contains(' ')).then(|| reading(words(swift)));
    [in_class, nested].into_iter().chain(swift).chain([alone]).collect()
}

/// Playwright writes its project where others write the machine's name.
pub fn project<'r>(report: &'r Report, case: &Case) -> Option<&'r str> {
    Some(&*report.suites[case.suite].hostname).filter(|project| !project.is_empty())
}

/// Whether a result is as jest-junit writes it, with one suite for each file but no file's name.
pub fn is_from_jest(case: &Case) -> bool {
    case.classname == case.name
}
