//! Writes that are cut short: the old file stays whole, and no draft is left beside it.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use super::{ADDS, MANIFEST, in_shell, project};
use crate::support::{Repo, stderr};

/// Each command that writes a file, with that file.
const WRITERS: [(&[&str], &str); 3] = [
    (&["scan", "--output", "out.json"], "out.json"),
    (&["init", "--force"], ".github/workflows/testdelta.yml"),
    (&["link", "a.test.js > adds", "--into", "a.test.js > sums", "--reason", "renamed"], ".testdelta/links.toml"),
];
const OLD: &str = "# as it was\n";

fn changes(repo: &Repo) -> String {
    repo.git(&["status", "--porcelain", "--untracked-files=all"])
}

/// Runs each writer where no file may grow, after `shell_start`.
fn write_with_no_room(shell_start: &str, check: impl Fn(&std::process::Output)) {
    for (command, path) in WRITERS {
        let repo = project();
        repo.commit(&[(path, OLD)]);
        repo.commit(&[("a.test.js", "it('sums', () => { expect(total([])).toEqual({ net: 0 }) })")]);
        check(&in_shell(&repo, &format!("{shell_start} ulimit -c 0; ulimit -f 0"), command).output().unwrap());
        assert_eq!(changes(&repo), "", "{command:?}");
    }
}

#[test]
fn a_write_that_fails_changes_nothing() {
    write_with_no_room("trap '' XFSZ;", |output| {
        assert_eq!(output.status.code(), Some(2));
        assert!(stderr(output).contains("could not write"), "{}", stderr(output));
    });
}

/// This signal comes with the first byte written, which no other can be timed to do.
#[test]
fn a_signal_in_the_middle_of_a_write_changes_nothing() {
    write_with_no_room("", |output| assert_eq!(output.status.signal(), Some(libc::SIGXFSZ), "{}", stderr(output)));
}

/// Enough tests to fill a pipe, and to take a while to write.
fn large_project() -> Repo {
    Repo::with(&[MANIFEST, ("a.test.js", &ADDS.repeat(2_000)), ("out.json", OLD)])
}

#[test]
fn an_interrupt_leaves_the_old_output_and_no_draft() {
    let repo = large_project();
    let has_draft = || {
        let mut files = std::fs::read_dir(repo.path()).unwrap();
        files.any(|file| file.unwrap().file_name().to_string_lossy().starts_with(".testdelta"))
    };
    // False when the scan was too quick to be caught at its writing.
    let interrupts = |signal| {
        repo.write("out.json", OLD);
        let mut command = repo.command();
        // SAFETY: `signal` may be called between fork and exec. A shell's background job would ignore SIGINT.
        unsafe { command.pre_exec(move || Ok(_ = libc::signal(signal, libc::SIG_DFL))) };
        let mut scan = command.args(["scan", "--output", "out.json"]).spawn().unwrap();
        while scan.try_wait().unwrap().is_none() {
            if has_draft() {
                // SAFETY: the process is our child, and has not been waited for.
                unsafe { libc::kill(scan.id() as i32, signal) };
                break;
            }
        }
        let status = scan.wait().unwrap();
        assert!(!has_draft());
        status.signal() == Some(signal) && changes(&repo).is_empty()
    };
    for signal in [libc::SIGINT, libc::SIGTERM] {
        assert!((0..50).any(|_| interrupts(signal)), "signal {signal}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let repo = large_project();
    let mut command = repo.command();
    command.args(["scan", "--format", "jsonl"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut scan = command.spawn().unwrap();
    drop(scan.stdout.take());
    let output = scan.wait_with_output().unwrap();
    assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()));
}

#[test]
fn a_full_disk_is_an_error() {
    let repo = project();
    let to_file = repo.run(&["scan", "--format", "json", "--output", "/dev/full"]);
    for output in [to_file, in_shell(&repo, "exec >/dev/full", &["scan"]).output().unwrap()] {
        assert_eq!(output.status.code(), Some(2));
        assert!(stderr(&output).contains("No space left"), "{}", stderr(&output));
    }
}
