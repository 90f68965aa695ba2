//! A throwaway git repository, and the real binary run in it.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

pub struct Repo {
    folder: tempfile::TempDir,
}

impl Repo {
    /// An empty repository on the branch `main`.
    pub fn new() -> Self {
        let repo = Self::plain_folder();
        repo.git(&["init", "--quiet", "--template=", "--initial-branch", "main"]);
        repo
    }

    pub fn plain_folder() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    /// A repository with these files in its first commit.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        repo.commit(files);
        repo
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn remove(&self, path: &str) {
        std::fs::remove_file(self.path().join(path)).unwrap();
    }

    /// Writes these files, commits the whole work tree, and returns the commit's id.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        let output = self.isolated("git").args(identity).args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", stderr(&output));
        stdout(&output).trim().to_owned()
    }

    /// testdelta in this repository, with none of the caller's environment but `PATH`.
    pub fn command(&self) -> Command {
        self.isolated(env!("CARGO_BIN_EXE_testdelta"))
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command().args(args).output().unwrap()
    }

    /// The answer of a command that finishes, asked for with `--format json`.
    pub fn json(&self, args: &[&str]) -> Value {
        let output = self.run(&[args, &["--format", "json"]].concat());
        assert!(matches!(output.status.code(), Some(0 | 1)), "testdelta {args:?}: {}", stderr(&output));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The report on the last commit.
    pub fn compare(&self) -> Value {
        self.json(&["compare", "--base", "HEAD~1", "--head", "HEAD"])
    }

    pub fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SystemRoot"));
        command
    }
}

pub fn stdout(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// A record's `file > suite > … > title`, or `None` for the missing side of a change.
pub fn name(record: &Value) -> Option<String> {
    let parts =
        [&record["relativeFilePath"]].into_iter().chain(record["suitePath"].as_array()?).chain([&record["title"]]);
    Some(parts.filter_map(Value::as_str).collect::<Vec<_>>().join(" > "))
}

/// The names of the records in an answer's `tests`.
pub fn names(answer: &Value) -> Vec<String> {
    answer["tests"].as_array().unwrap().iter().filter_map(name).collect()
}
