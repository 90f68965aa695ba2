//! The job's log. The runner obeys commands that it finds there, so `ci` and `comment` print through here alone.

use std::io::Write;

use super::context;
use crate::render::escape;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Notice,
    Warning,
    Error,
}

/// `text` without the token, control characters or anything that the runner takes for a command.
pub fn inert(text: &str) -> String {
    without_token(text).split('\n').map(escape::line).collect::<Vec<_>>().join("\n")
}

/// Prints a result.
pub fn print(text: &str) {
    write(std::io::stdout(), &inert(text));
}

/// Prints progress.
pub fn remark(text: &str) {
    write(std::io::stderr(), &inert(text));
}

/// Shows a message on the run's page, and beside the code when `properties` name a file.
pub fn annotate(severity: Severity, properties: &[(&str, String)], message: &str) {
    let command = match severity {
        Severity::Notice => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let data = |text: &str| inert(text).replace('%', "%25").replace('\n', "%0A");
    let property =
        |(name, value): &(&str, String)| format!("{name}={}", data(value).replace(':', "%3A").replace(',', "%2C"));
    let properties: Vec<_> = properties.iter().map(property).collect();
    write(std::io::stdout(), &format!("::{command} {}::{}", properties.join(","), data(message)));
}

/// Shows a message about the run itself.
pub fn announce(severity: Severity, message: &str) {
    annotate(severity, &[("title", "testdelta".to_owned())], message);
}

/// Runs a command so that its error, or a panic that quotes the source under review, is inert too.
pub fn guarded<T>(command: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    std::panic::set_hook(Box::new(|panic| remark(&panic.to_string())));
    command().map_err(|error| anyhow::Error::msg(describe(&error)))
}

/// An error with its causes, down to the library's own error, whose message already ends with the rest.
pub fn describe(error: &anyhow::Error) -> String {
    let shown = error.chain().position(|cause| cause.is::<crate::Error>()).map_or(usize::MAX, |last| last + 1);
    inert(&error.chain().take(shown).map(ToString::to_string).collect::<Vec<_>>().join(": "))
}

fn without_token(text: &str) -> String {
    context::token().map_or_else(|| text.to_owned(), |token| text.replace(&token, "***"))
}

fn write(mut stream: impl Write, text: &str) {
    // A closed log must not keep the comment from being written.
    let _ = writeln!(stream, "{}", text.trim_end_matches('\n'));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_line_of_any_text_is_a_command(text in r"(::|:|##|#|\[|\\|a|[ \t\r\n\x0b\x1b\u{85}\u{a0}\u{2028}\u{3000}]){0,12}") {
            for line in super::inert(&text).split(['\n', '\r', '\u{85}', '\u{2028}']) {
                prop_assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{line:?}");
            }
        }
    }
}
