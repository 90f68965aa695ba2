//! The Action, with the real binary and a fake GitHub.

mod artifacts;
mod ci;
mod clones;
mod fake;
mod faults;
mod init;
mod openapi;
mod relay;
#[cfg(unix)]
mod scripts;
mod sticky;
mod waiver;
mod world;

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
