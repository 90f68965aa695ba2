//! The workflows that `init` writes, and the real action.yml, run by act against the fake GitHub.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::fake::{FORK_ID, REPOSITORY, TOKEN, digest, zip};
use crate::support::Repo;
use crate::world::*;

/// Stands in for actions/upload-artifact, which needs GitHub's own storage.
const UPLOAD: &str = r#"
name: upload
inputs: { name: {}, path: {}, overwrite: {} }
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir "$UPLOADS/${{ inputs.name }}" && cp "${{ inputs.path }}" "$UPLOADS/${{ inputs.name }}"
"#;

/// Holds the workflows, the Actions that they use, and a release of the binary under test.
struct Runner(Repo);

impl Runner {
    fn new(init: &[&str]) -> Self {
        let folder = Repo::new();
        Ran::of(folder.command().arg("init").args(init)).exits(0);
        folder.write("upload/action.yml", UPLOAD);
        for file in ["action.yml", "action/install.sh", "action/run.sh"] {
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
            folder.write(&format!("testdelta/{file}"), std::fs::read(source).unwrap());
        }

        let home = url::Url::from_file_path(folder.path()).unwrap();
        folder.write("testdelta/Cargo.toml", format!("version = \"0.0.0\"\nrepository = \"{home}\"\n"));
        let release = folder.path().join("releases/download/v0.0.0");
        let launcher = format!("#!/bin/sh\nexec '{}' \"$@\"\n", env!("CARGO_BIN_EXE_testdelta"));
        folder.write("releases/download/v0.0.0/testdelta", launcher);
        std::fs::set_permissions(release.join("testdelta"), PermissionsExt::from_mode(0o755)).unwrap();
        let archive = format!("testdelta-Linux-{}.tar.gz", if cfg!(target_arch = "aarch64") { "ARM64" } else { "X64" });
        Ran::of(Command::new("tar").current_dir(&release).args(["-czf", &archive, "testdelta"])).exits(0);
        let checksum = digest(&std::fs::read(release.join(&archive)).unwrap());
        folder.write("testdelta/action/SHA256SUMS", format!("{checksum}  {archive}\n"));
        Self(folder)
    }

    fn run(&self, world: &World, workflow: &str, name: &str, event: &Value) -> Ran {
        let at = |name: &str| self.0.path().join(name).display().to_string();
        self.0.write("event.json", event.to_string());
        let workflow = at(&format!(".github/workflows/{workflow}"));

        let mut act = Command::new("act");
        act.current_dir(world.workspace.path()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        act.env("HOME", at("home")).env("ACT_DISABLE_VERSION_CHECK", "1");
        act.args([name, "--workflows", &workflow, "--eventpath", &at("event.json")]);
        // No container, no download, and no port beyond loopback.
        act.args(["--platform=ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"]);
        act.args(["--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1", "--container-daemon-socket=-"]);
        for line in std::fs::read_to_string(&workflow).unwrap().lines() {
            let action = line.split_once("uses: ").and_then(|(_, rest)| rest.split(' ').next());
            if let Some(action) = action.filter(|action| !action.starts_with("actions/checkout@")) {
                let folder = if action.starts_with("actions/upload-artifact@") { "upload" } else { "testdelta" };
                act.arg(format!("--local-repository={action}={}", at(folder)));
            }
        }
        let variables = [
            ("GITHUB_API_URL", world.github.api_url.clone()),
            ("GITHUB_GRAPHQL_URL", format!("{}/graphql", world.github.api_url)),
            ("GITHUB_SERVER_URL", world.github.server_url.clone()),
            ("GITHUB_REPOSITORY", REPOSITORY.to_owned()),
            ("UPLOADS", at("")),
        ];
        act.args(variables.map(|(name, value)| format!("--env={name}={value}")));
        Ran::of(act.arg(format!("--secret=GITHUB_TOKEN={TOKEN}")))
    }
}

#[test]
fn one_workflow_comments_on_a_pull_request_of_the_same_repository() {
    let world = World::new(SKIPPED);
    let ran = Runner::new(&["--single"]).run(&world, "testdelta.yml", "pull_request", &world.pull_request_event());
    ran.exits(0).says("created the comment").says("level=warning");
    assert!(world.body().contains("`removes an item`"));
}

#[test]
fn two_workflows_comment_on_a_fork_s_pull_request_that_fails_the_gate() {
    let (world, runner) = (World::start("", (FORK_ID, "visitor"), FOCUSED), Runner::new(&[]));
    world.github.state().is_read_only = true;
    runner.run(&world, "testdelta.yml", "pull_request", &world.pull_request_event()).exits(1).says("level=error");
    assert_eq!(world.bodies(), [""; 0]);

    let report = std::fs::read(runner.0.path().join("testdelta-report/report.json")).unwrap();
    world.github.state().upload("testdelta-report", zip(&[("report.json", &report)]));
    world.github.state().is_read_only = false;
    let mut event = world.run_event();
    event["workflow_run"]["conclusion"] = "failure".into();
    runner.run(&world, "testdelta-comment.yml", "workflow_run", &event).exits(0).says("created the comment");
    assert!(world.body().contains("`adds`"));
}
