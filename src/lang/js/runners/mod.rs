//! What each runner calls things.

mod tables;

pub use tables::*;

use crate::model::{Silences, State, is_among};

pub struct Runner {
    pub name: &'static str,
    /// The modules that export its functions.
    pub modules: &'static [&'static str],
    /// The packages whose presence says that a project uses it.
    pub packages: &'static [&'static str],
    /// The names of its functions, modifiers and options, beside those that all runners share.
    pub words: Words,
    /// The members of a test's context: its arguments and `this`.
    pub context: Words,
    /// What the module itself is, when it is called.
    pub default_export: Role,
    /// The state of a test that has no function.
    pub without_function: State,
    pub focus: Silences,
    pub traits: &'static [Trait],
}

/// Each entry is one or more names, with spaces between, and what they do.
pub type Words = &'static [(&'static str, &'static [Effect])];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// `@word` in a title is a tag.
    TagsInTitles,
    /// Tests may be declared inside tests.
    Subtests,
    /// Arguments after a test's function are passed to it, and white space in titles is collapsed.
    Macros,
    /// The first argument of a context's `skip` is its condition, not its reason.
    SkipTakesCondition,
    /// A number after a test's function is its timeout.
    TrailingTimeout,
}

/// What calling something of a runner does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Nothing; it only has members.
    Namespace,
    Test,
    Suite,
    /// A suite with one test for each row: `cases(title, function, rows)`.
    Cases,
    /// A hook that runs before tests, and so can skip them.
    Before,
    /// Marks the test or suite that is running.
    Mark,
    /// A test's context, which has members of its own.
    Context,
    Step,
    Timeout,
    Retries,
    /// Sets options of the enclosing suite.
    Configure,
    Annotate,
    /// Gives the context of the running test.
    Info,
    /// Gives its first argument back.
    Identity,
    Ignored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Is(Role),
    Marks(State),
    Only,
    /// The next call gives something other than a title and a function.
    Takes(Argument),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    /// A condition under which the test has this state.
    When(State),
    /// A condition without which the test is skipped.
    Unless,
    /// Rows that are spread over the function's parameters.
    Rows,
    /// Rows that are passed whole, with the context after them.
    WholeRows,
    /// Fixtures or the like. The result declares tests as before.
    Extension,
}

impl Runner {
    pub fn has(&self, feature: Trait) -> bool {
        self.traits.contains(&feature)
    }

    pub fn word(&self, name: &str) -> Option<&'static [Effect]> {
        find(self.words, name).or_else(|| find(SHARED_WORDS, name))
    }

    pub fn context_word(&self, name: &str) -> Option<&'static [Effect]> {
        find(self.context, name)
    }

    /// The runner whose functions a module exports.
    pub fn of_module(specifier: &str) -> Option<&'static Self> {
        let specifier = specifier.strip_prefix("npm:").unwrap_or(specifier);
        // Deno's standard library is imported by URL or with a version.
        let is_deno = specifier.contains("std")
            && specifier.contains("/testing")
            && specifier.trim_end_matches(".ts").ends_with("/bdd");
        if is_deno { Some(&DENO) } else { RUNNERS.into_iter().find(|runner| runner.modules.contains(&specifier)) }
    }
}

/// Whether a module is a runner's, and so is known by its table even in the runner's own repository.
pub fn is_package(specifier: &str) -> bool {
    Runner::of_module(specifier).is_some() || matches!(specifier, "vitest/config" | "vite")
}

pub fn find(words: Words, name: &str) -> Option<&'static [Effect]> {
    words.iter().find(|(names, _)| is_among(names, name)).map(|(_, effects)| *effects)
}
