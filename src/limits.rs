//! The limits on source input, each well above what real projects bring.

use std::time::Duration;

/// The size of a file that is read as source or configuration.
pub const FILE_BYTES: u64 = 8 << 20;
/// The files of one commit.
pub const FILES: usize = 2_000_000;
/// The depth of folders, and of a syntax tree. Code that recurses over a tree relies on this and on `STACK_BYTES`.
pub const NESTING: usize = 2_000;
/// The time that one file may take to parse.
pub const PARSE_TIME: Duration = Duration::from_secs(10);
/// The memory that one file may take to parse.
pub const PARSE_BYTES: isize = 400 << 20;
/// How deep the types of a Swift file may nest.
pub const TYPE_DEPTH: usize = 64;
/// The arguments of a Rust macro that is expanded.
pub const MACRO_ARGUMENT_BYTES: usize = 2 << 20;
/// The tests that one file's helpers and tables may expand to.
pub const TESTS_IN_FILE: usize = 100_000;
/// How deep helpers may call each other.
pub const HELPER_DEPTH: usize = 16;
/// The aliases, imports and helpers that are followed for one Python file.
pub const NAMES_FOLLOWED: usize = 5_000_000;
/// The stack of each worker thread.
pub const STACK_BYTES: usize = 64 << 20;
/// The expressions that are read for one test's assertions, those of its helpers included.
pub const EXPRESSIONS_IN_TEST: usize = 400_000;
/// The calls that are followed for one test's assertions, from helpers that a helper called.
pub const DEEP_CALLS_IN_TEST: usize = 5_000;
/// What the aliases of one YAML file may repeat, in keys, values and brackets.
pub const YAML_REPEATS: usize = 100_000;
/// The size of a saved inventory.
pub const INVENTORY_BYTES: u64 = 1 << 30;
/// The lists, objects and items in the Action's report.
pub const REPORT_VALUES: usize = 1_000_000;
/// The size of a pull-request comment, a little under GitHub's 65,536 characters.
pub const COMMENT_BYTES: usize = 60_000;
/// The size of a JUnit report.
pub const XML_BYTES: u64 = 256 << 20;
/// The results and suites in one JUnit report.
pub const RESULTS: usize = 1_000_000;
