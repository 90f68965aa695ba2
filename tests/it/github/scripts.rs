//! The scripts that action.yml runs.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::fake::digest;
use super::world::*;
use crate::support::Repo;

const ARCHIVE: &str = "testdelta-Linux-X64.tar.gz";

fn script(name: &str) -> Command {
    let mut bash = Command::new("bash");
    bash.arg(format!("{}/action/{name}", env!("CARGO_MANIFEST_DIR")));
    bash
}

/// The Action's tree beside its releases, with a `cargo` that records where and how it was run.
struct Installation(Repo);

impl Installation {
    fn new() -> Self {
        let folder = Repo::plain_folder();
        let home = url::Url::from_file_path(folder.path()).unwrap();
        folder.write("tree/Cargo.toml", format!("[package]\r\nversion = \"1.2.3\"\r\nrepository = \"{home}\"\r\n"));
        folder.write("tools/cargo", "#!/bin/sh\necho \"cargo $* in $PWD\"\n");
        std::fs::set_permissions(folder.path().join("tools/cargo"), PermissionsExt::from_mode(0o755)).unwrap();
        Self(folder)
    }

    /// Returns the archive's checksum.
    fn release(&self) -> String {
        let releases = self.0.path().join("releases/download/v1.2.3");
        self.0.write("releases/download/v1.2.3/testdelta", "the released program");
        Ran::of(Command::new("tar").current_dir(&releases).args(["-czf", ARCHIVE, "testdelta"])).exits(0);
        digest(&std::fs::read(releases.join(ARCHIVE)).unwrap())
    }

    fn record(&self, checksum: &str) {
        self.0.write("tree/action/SHA256SUMS", format!("00  testdelta-macOS-X64.tar.gz\r\n{checksum}  {ARCHIVE}\r\n"));
    }

    fn run(&self) -> Ran {
        let at = |name| self.0.path().join(name);
        let mut install = script("install.sh");
        install.env("PATH", format!("{}:{}", at("tools").display(), std::env::var("PATH").unwrap()));
        install.envs([
            ("GITHUB_ACTION_PATH", at("tree")),
            ("GITHUB_OUTPUT", at("output")),
            ("RUNNER_TEMP", at("temp")),
        ]);
        Ran::of(install.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]))
    }

    fn installed(&self) -> Option<String> {
        let output = std::fs::read_to_string(self.0.path().join("output")).ok()?;
        std::fs::read_to_string(output.trim().strip_prefix("binary=")?).ok()
    }
}

#[test]
fn a_release_is_installed_only_with_the_checksum_in_the_action_s_tree() {
    let installation = Installation::new();
    let checksum = installation.release();
    installation.record(&"0".repeat(64));
    assert!(!installation.run().exits(2).says("checksum").log.contains("cargo"));
    assert_eq!(installation.installed(), None);

    installation.record(&checksum);
    installation.run().exits(0);
    assert_eq!(installation.installed().as_deref(), Some("the released program"));
}

#[test]
fn without_a_release_the_action_s_own_tree_is_built() {
    let (unrecorded, unreleased) = (Installation::new(), Installation::new());
    unrecorded.release();
    unreleased.record(&"0".repeat(64));
    for installation in [unrecorded, unreleased] {
        installation.run().exits(0).says("cargo install --locked").says("/tree\n");
    }
}

fn run_with(world: &World, inputs: &[(&str, &str)]) -> Ran {
    let mut job = world.as_job(script("run.sh"), "pull_request", &world.pull_request_event());
    for name in ["COMMENT", "DRY_RUN", "FAIL_ON", "KEY", "PATH", "RESULTS", "WAIVER_LABEL", "WORKFLOW"] {
        job.env(format!("INPUT_{name}"), inputs.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| value));
    }
    Ran::of(job.env("INPUT_BINARY", env!("CARGO_BIN_EXE_testdelta")).current_dir(world.workspace.path()))
}

#[test]
fn inputs_reach_the_command_as_values() {
    let world = World::new(SKIPPED);
    run_with(&world, &[("FAIL_ON", "warning"), ("KEY", "-web"), ("WAIVER_LABEL", "a \"$(touch ran)\"")]).exits(1);
    assert!(world.body().starts_with("<!-- testdelta:-web -->") && !world.workspace.path().join("ran").exists());
    assert!(world.output("report").ends_with("/report.json"));
    run_with(&world, &[("DRY_RUN", "true")]).exits(0).says("Would ");
    run_with(&world, &[("DRY_RUN", "yes")]).exits(2).says("true or false");
    assert_eq!(world.writes(), 1);
}

#[test]
fn results_are_patterns_one_a_line_and_none_may_be_missing() {
    let world = World::new(EXTENDED);
    let junit = |title: &str| {
        format!(r#"<testsuite><testcase file="{FILE}" classname=" {title}" name=" {title}"/></testsuite>"#)
    };
    world.workspace.write("test results/first.xml", junit("adds"));
    run_with(&world, &[("RESULTS", "test results/*.xml\r\n")]).exits(0).says("never-ran::`empties the whole cart`");

    world.workspace.write("second.xml", junit("empties the whole cart"));
    assert_eq!(run_with(&world, &[("RESULTS", "test results/*.xml\n\nsecond.xml")]).exits(0).commands(), [""; 0]);
    run_with(&world, &[("RESULTS", "absent/*.xml")]).exits(2).says("absent/*.xml");
    assert!(world.body().contains("out of date"));
}
