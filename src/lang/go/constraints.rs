//! Build constraints: `//go:build` lines, their older form, and the platform in a file's name.

use crate::lang::directives;
use crate::model::Condition;
use crate::paths;
use crate::syntax::Tree;

const UNIX: [&str; 12] = [
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "hurd",
    "illumos",
    "ios",
    "linux",
    "netbsd",
    "openbsd",
    "solaris",
];
const OTHER_SYSTEMS: [&str; 6] = ["js", "nacl", "plan9", "wasip1", "windows", "zos"];
const ARCHITECTURES: [&str; 24] = [
    "386",
    "amd64",
    "amd64p32",
    "arm",
    "armbe",
    "arm64",
    "arm64be",
    "loong64",
    "mips",
    "mipsle",
    "mips64",
    "mips64le",
    "mips64p32",
    "mips64p32le",
    "ppc",
    "ppc64",
    "ppc64le",
    "riscv",
    "riscv64",
    "s390",
    "s390x",
    "sparc",
    "sparc64",
    "wasm",
];
/// A longer line is kept as one term, which bounds the work of multiplying it out.
const LONGEST_EXPRESSION: usize = 1_000;

/// What the comments above the package clause ask for, and the line that does.
pub fn in_header(tree: &Tree) -> Option<(Condition, u32)> {
    let clause = tree.root().child_of_kind("package_clause")?.start();
    let header = || tree.comments().take_while(|(start, _)| *start < clause);
    let modern = header().find_map(|(start, comment)| {
        let expression = comment.strip_prefix("//go:build").filter(|rest| rest.starts_with([' ', '\t']))?.trim();
        let is_long = expression.len() > LONGEST_EXPRESSION;
        let condition = if is_long { Condition::term(expression) } else { directives::condition(expression, tag) };
        Some((condition.shown_as(expression), tree.line(start)))
    });
    modern.or_else(|| {
        let lines = header().filter_map(|(start, comment)| {
            let options = comment.strip_prefix("//")?.trim_start().strip_prefix("+build ")?;
            let option = |option: &str| Condition::all(option.split(',').map(|term| directives::condition(term, tag)));
            let options = options.get(..LONGEST_EXPRESSION).unwrap_or(options);
            Some((options.split_whitespace().map(option).reduce(Condition::or)?, tree.line(start)))
        });
        lines.reduce(|(all, line), (next, _)| (all.and(next), line))
    })
}

/// What `name_GOOS_GOARCH_test.go` and its shorter forms ask for.
pub fn in_name(path: &str) -> Condition {
    let stem = paths::stem(path);
    let Some((_, suffixes)) = stem.trim_end_matches("_test").split_once('_') else { return Condition::constant(true) };
    let mut parts = suffixes.rsplit('_').peekable();
    let architecture = parts.next_if(|part| ARCHITECTURES.contains(part));
    let system = parts.next_if(|part| UNIX.contains(part) || OTHER_SYSTEMS.contains(part));
    Condition::all(system.into_iter().chain(architecture).map(Condition::term))
}

/// The `N` of `1.N` or `1.N.P`.
pub fn minor_version(version: &str) -> Option<u32> {
    version.strip_prefix("1.")?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn tag(name: &str) -> Condition {
    match name {
        // By convention nobody sets it.
        "ignore" => Condition::constant(false),
        "unix" => Condition::any(UNIX.map(Condition::term)).shown_as(name),
        _ => Condition::term(name),
    }
}
