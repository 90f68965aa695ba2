//! One table for each runner.

use super::Argument::{Extension, Rows, Unless, When, WholeRows};
use super::Effect::{Is, Marks, Only, Takes};
use super::Role::{
    Annotate, Before, Cases, Configure, Identity, Ignored, Info, Mark, Namespace, Retries, Step, Suite, Test, Timeout,
};
use super::Trait::{Macros, SkipTakesCondition, Subtests, TagsInTitles, TrailingTimeout};
use super::{Runner, Words};
use crate::model::Silences;
use crate::model::State::{Active, ExpectedToFail, Fixme, Skip, Todo};

pub static RUNNERS: [&Runner; 11] =
    [&VITEST, &JEST, &PLAYWRIGHT, &MOCHA, &NODE, &AVA, &JASMINE, &CYPRESS, &WEBDRIVERIO, &BUN, &DENO];

/// The runners that sit beside a project's main one.
pub const DRIVE_BROWSERS: [&str; 3] = ["playwright", "cypress", "webdriverio"];

/// The functions that a file may use without importing them.
pub static GLOBALS: Words = &[
    ("it test specify", &[Is(Test)]),
    ("xit xtest xspecify", &[Is(Test), Marks(Skip)]),
    ("fit", &[Is(Test), Only]),
    ("describe context suite", &[Is(Suite)]),
    ("xdescribe xcontext", &[Is(Suite), Marks(Skip)]),
    ("fdescribe", &[Is(Suite), Only]),
    ("before beforeAll beforeEach setup suiteSetup", &[Is(Before)]),
    ("after afterAll afterEach teardown suiteTeardown expect", &[Is(Ignored)]),
    ("jest vi", &[Is(Namespace)]),
    ("pending", &[Is(Mark), Marks(Skip)]),
];

/// Packages that declare tables of tests through the file's own runner.
pub static TABLE_PACKAGES: Words = &[("jest-in-case", &[Is(Cases)]), ("jest-each mocha-each", &[Takes(Rows)])];

/// Modifiers that mean the same wherever they exist, so a file reads the same under a wrongly guessed runner.
pub static SHARED_WORDS: Words = &[
    ("skip", &[Marks(Skip)]),
    ("todo", &[Marks(Todo)]),
    ("only", &[Only]),
    ("failing fails", &[Marks(ExpectedToFail)]),
    ("concurrent sequential serial parallel shuffle", &[]),
    ("each", &[Takes(Rows)]),
    ("skipIf", &[Takes(When(Skip))]),
    ("runIf", &[Takes(Unless)]),
    ("extend", &[Takes(Extension)]),
    ("describe suite", &[Is(Suite)]),
    ("test it", &[Is(Test)]),
    ("before beforeAll beforeEach", &[Is(Before)]),
    ("after afterAll afterEach expect mock", &[Is(Ignored)]),
    ("setTimeout timeout", &[Is(Timeout)]),
    ("retryTimes retries retry", &[Is(Retries)]),
];

const MOCHA_CONTEXT: Words =
    &[("skip", &[Is(Mark), Marks(Skip)]), ("timeout", &[Is(Timeout)]), ("retries", &[Is(Retries)])];

/// Stands for a runner that is not one of ours, or that nothing names.
pub static UNKNOWN: Runner = Runner {
    name: "unknown",
    modules: &[],
    packages: &[],
    words: &[],
    context: &[("skip", &[Is(Mark), Marks(Skip)]), ("timeout", &[Is(Timeout)]), ("test", &[Is(Test)])],
    default_export: Namespace,
    without_function: Skip,
    focus: Silences::File,
    traits: &[Subtests],
};

pub static VITEST: Runner = Runner {
    name: "vitest",
    modules: &["vitest", "vite-plus/test", "@effect/vitest", "@fast-check/vitest"],
    packages: &["vitest", "vite-plus"],
    words: &[
        ("for", &[Takes(WholeRows)]),
        ("scoped override prop", &[Takes(Extension)]),
        ("aroundEach aroundAll", &[Is(Before)]),
        ("setConfig", &[Is(Configure)]),
        ("bench", &[Is(Ignored)]),
    ],
    context: &[("skip", &[Is(Mark), Marks(Skip)]), ("annotate", &[Is(Annotate)])],
    without_function: Todo,
    traits: &[SkipTakesCondition, TrailingTimeout],
    ..UNKNOWN
};

pub static JEST: Runner = Runner {
    name: "jest",
    modules: &["@jest/globals"],
    packages: &["jest", "jest-cli", "ts-jest", "jest-expo", "react-scripts", "kcd-scripts"],
    context: &[],
    traits: &[TrailingTimeout],
    ..UNKNOWN
};

pub static PLAYWRIGHT: Runner = Runner {
    name: "playwright",
    modules: &[
        "@playwright/test",
        "playwright/test",
        "@playwright/experimental-ct-react",
        "@playwright/experimental-ct-react17",
        "@playwright/experimental-ct-vue",
        "@playwright/experimental-ct-svelte",
    ],
    packages: &["@playwright/test"],
    words: &[
        ("fixme", &[Marks(Fixme)]),
        ("fail", &[Marks(ExpectedToFail)]),
        ("step", &[Is(Step)]),
        ("configure", &[Is(Configure)]),
        ("info", &[Is(Info)]),
        ("mergeTests", &[Is(Test), Takes(Extension)]),
        ("_baseTest", &[Is(Test)]),
        ("use slow abort", &[Is(Ignored)]),
    ],
    context: &[
        ("skip", &[Is(Mark), Marks(Skip)]),
        ("fixme", &[Is(Mark), Marks(Fixme)]),
        ("fail", &[Is(Mark), Marks(ExpectedToFail)]),
        ("setTimeout", &[Is(Timeout)]),
        ("annotations push", &[Is(Annotate)]),
    ],
    default_export: Test,
    focus: Silences::Run,
    traits: &[TagsInTitles, SkipTakesCondition],
    ..UNKNOWN
};

pub static MOCHA: Runner = Runner {
    name: "mocha",
    modules: &["mocha"],
    packages: &["mocha", "ts-mocha"],
    context: MOCHA_CONTEXT,
    focus: Silences::Run,
    traits: &[],
    ..UNKNOWN
};

pub static NODE: Runner = Runner {
    name: "node",
    modules: &["node:test"],
    words: &[("expectFailure", &[Marks(ExpectedToFail)]), ("run", &[Is(Ignored)])],
    context: &[("skip", &[Is(Mark), Marks(Skip)]), ("todo", &[Is(Mark), Marks(Todo)]), ("test", &[Is(Test)])],
    default_export: Test,
    without_function: Active,
    ..UNKNOWN
};

pub static AVA: Runner = Runner {
    name: "ava",
    modules: &["ava"],
    packages: &["ava"],
    words: &[("cb always", &[]), ("macro", &[Is(Identity)]), ("meta", &[Is(Ignored)])],
    context: &[("timeout", &[Is(Timeout)])],
    default_export: Test,
    traits: &[Macros],
    ..UNKNOWN
};

pub static JASMINE: Runner = Runner {
    name: "jasmine",
    packages: &["jasmine", "jasmine-core"],
    context: &[],
    focus: Silences::Run,
    traits: &[TrailingTimeout],
    ..UNKNOWN
};

pub static CYPRESS: Runner =
    Runner { name: "cypress", packages: &["cypress"], context: MOCHA_CONTEXT, traits: &[], ..UNKNOWN };

pub static WEBDRIVERIO: Runner =
    Runner { name: "webdriverio", packages: &["@wdio/cli"], context: MOCHA_CONTEXT, traits: &[], ..UNKNOWN };

pub static BUN: Runner = Runner {
    name: "bun",
    modules: &["bun:test"],
    words: &[
        ("if", &[Takes(Unless)]),
        ("todoIf", &[Takes(When(Todo))]),
        ("failingIf", &[Takes(When(ExpectedToFail))]),
        ("setDefaultTimeout", &[Is(Timeout)]),
    ],
    context: &[],
    without_function: Todo,
    traits: &[TrailingTimeout],
    ..UNKNOWN
};

pub static DENO: Runner =
    Runner { name: "deno", words: &[("ignore", &[Marks(Skip)])], context: &[("step", &[Is(Test)])], ..UNKNOWN };
