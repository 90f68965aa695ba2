//! The runners that a package's scripts start, and with which arguments.

use super::patterns::rooted;
use crate::lang::js::runners::{self, Runner};
use crate::model::{Place, is_among};
use crate::paths;

/// A program, the word that must follow it, and the runner that this starts.
const COMMANDS: [(&str, &str, &Runner); 15] = [
    ("vitest", "", &runners::VITEST),
    ("vp", "test", &runners::VITEST),
    ("jest", "", &runners::JEST),
    ("react-scripts kcd-scripts craco", "test", &runners::JEST),
    ("playwright", "test", &runners::PLAYWRIGHT),
    ("mocha _mocha ts-mocha electron-mocha", "", &runners::MOCHA),
    ("node tsx", "--test", &runners::NODE),
    ("borp", "", &runners::NODE),
    ("ava", "", &runners::AVA),
    ("jasmine", "", &runners::JASMINE),
    ("cypress", "run", &runners::CYPRESS),
    ("cypress", "open", &runners::CYPRESS),
    ("wdio", "", &runners::WEBDRIVERIO),
    ("bun", "test", &runners::BUN),
    ("deno", "test", &runners::DENO),
];

/// Flags that never take the next word as their value. Any other flag does, unless that word is plainly a path of tests.
const SWITCHES: &str = "run watch w coverage ci verbose silent runInBand i bail b recursive exit check-leaks test parallel serial \
    passWithNoTests forceExit detectOpenHandles no-lock A allow-all colors forbid-only typecheck update u sort full-trace";
/// Flags whose value may look like a path of tests.
const PATH_FLAGS: &str = "config c config-file require r import loader experimental-loader file ignore exclude reporter R root dir \
    rootDir opts preload setup helper spec testPathIgnorePatterns testPathPattern testPathPatterns testMatch testRegex test-reporter \
    env-file import-map jsx-import-source test-reporter-destination test-coverage-include test-coverage-exclude watch-files";

#[derive(Clone)]
pub struct Invocation {
    pub runner: &'static Runner,
    /// Where it runs.
    pub folder: String,
    /// Whether this is the script named `test`.
    pub is_main: bool,
    pub place: Option<Place>,
    pub paths: Vec<String>,
    pub flags: Vec<(String, String)>,
}

impl Invocation {
    pub fn bare(runner: &'static Runner, folder: &str) -> Self {
        Self { runner, folder: folder.to_owned(), is_main: false, place: None, paths: vec![], flags: vec![] }
    }

    /// The values of the flags with one of these names.
    pub fn flag(&self, names: &str) -> Vec<&str> {
        self.flags.iter().filter(|(flag, _)| is_among(names, flag)).map(|(_, value)| value.as_str()).collect()
    }

    /// The config file or folder that it names.
    pub fn config(&self) -> Option<String> {
        let named = if self.runner.name == "cypress" { self.flag("config-file C") } else { self.flag("config c") };
        let positional = self.paths.first().filter(|_| self.runner.name == "webdriverio").map(String::as_str);
        named.last().copied().or(positional).map(|path| rooted(&self.folder, path))
    }

    /// The arguments that may change which files it runs.
    pub fn selecting_arguments(&self) -> Vec<String> {
        let is_selecting = |name: &str| {
            is_among(PATH_FLAGS, name) && !name.contains("reporter")
                || is_among("recursive extension", name)
                || name.starts_with("typecheck")
        };
        let flags =
            self.flags.iter().filter(|(name, _)| is_selecting(name)).map(|(name, value)| format!("{name}={value}"));
        [self.folder.clone()].into_iter().chain(self.paths.iter().cloned()).chain(flags).collect()
    }

    pub fn add_arguments(&mut self, words: &[String]) {
        let mut words =
            words.iter().take_while(|word| !word.starts_with(['>', '<']) && !word.starts_with("2>")).peekable();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                let is_command = self.paths.is_empty() && is_among("run watch dev open", word)
                    || word == "test" && self.flags.is_empty() && self.paths.is_empty() && has_subcommand(self.runner);
                self.paths.extend((!is_command && !word.contains('$')).then(|| word.clone()));
                continue;
            }
            let flag = word.trim_start_matches('-');
            let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let is_value = |next: &&String| {
                let is_path = next.contains(['/', '*'])
                    || is_among("test tests spec src", next)
                    || crate::lang::language_of(next).is_some();
                value.is_none()
                    && !next.starts_with('-')
                    && !name.is_empty()
                    && !is_among(SWITCHES, name)
                    && (is_among(PATH_FLAGS, name) || !is_path)
            };
            let value = words.next_if(is_value).map(String::as_str).or(value);
            self.flags.push((name.to_owned(), value.unwrap_or("").to_owned()));
        }
    }
}

fn has_subcommand(runner: &Runner) -> bool {
    COMMANDS.iter().any(|(_, word, own)| *word == "test" && own.name == runner.name)
}

/// `npm run unit -- --bail` as the last command of `unit` with those arguments. A script that is
/// run with none is read in its own right.
fn with_forwarded(command: &[String], scripts: &serde_json::Value) -> Option<Vec<String>> {
    let manager = command.iter().position(|word| is_among("npm yarn pnpm", word))?;
    let name = manager + 1 + command[manager + 1..].iter().position(|word| word != "run" && !word.starts_with('-'))?;
    let arguments: Vec<_> = command[name + 1..].iter().filter(|word| *word != "--").cloned().collect();
    let last = scripts[&command[name]].as_str().filter(|_| !arguments.is_empty())?.rsplit("&&").next()?;
    Some([shlex::split(last)?, arguments].concat())
}

/// The runners that one of a package's scripts starts.
pub fn invocations(script: &str, scripts: &serde_json::Value, folder: &str) -> Vec<Invocation> {
    let mut folder = folder.to_owned();
    let mut found = vec![];
    let words = shlex::split(&script.replace("&&", " && ").replace("; ", " ; ")).unwrap_or_default();
    for command in words.split(|word| is_among("&& || ; | &", word)) {
        let forwarded = with_forwarded(command, scripts);
        let command = forwarded.as_deref().unwrap_or(command);
        if let [program, target] = command
            && program == "cd"
        {
            folder = rooted(&folder, target);
        }
        let starts = |(at, word): (usize, &String)| {
            let program = paths::file_name(word).trim_end_matches(".js").trim_end_matches(".mjs");
            let is_followed = |next: &str| {
                next.is_empty()
                    || command[at + 1..]
                        .iter()
                        .take(if next == "--test" { usize::MAX } else { 1 })
                        .any(|word| word == next)
            };
            // `npm run jest` names another script, and `scripts/jest.js` a program of the project's own.
            let is_program = (at == 0 || !is_among("run install add i echo", &command[at - 1]))
                && (!word.contains('/') || word.contains("node_modules") || word.contains("bin/"));
            COMMANDS
                .iter()
                .find(|(names, next, _)| is_program && is_among(names, program) && is_followed(next))
                .map(|(_, _, runner)| (at, *runner))
        };
        if let Some((at, runner)) = command.iter().enumerate().find_map(starts) {
            let mut invocation = Invocation::bare(runner, &folder);
            invocation.add_arguments(&command[at + 1..]);
            if command[at] == "borp" && invocation.paths.is_empty() {
                invocation.paths.push("**/*.test.*".into());
            }
            found.extend(
                (!invocation.paths.first().is_some_and(|word| is_among("bench list init related", word)))
                    .then_some(invocation),
            );
        }
    }
    found
}
