use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, anyhow, bail};

use super::output;
use crate::snapshot::Repository;

const FOLDER: &str = ".github/workflows";
const PAIR: &[(&str, &str)] = &[
    ("testdelta.yml", include_str!("../../workflows/testdelta.yml")),
    (COMMENTING, include_str!("../../workflows/testdelta-comment.yml")),
];
const SINGLE: &[(&str, &str)] = &[("testdelta.yml", include_str!("../../workflows/testdelta-single.yml"))];
const COMMENTING: &str = "testdelta-comment.yml";

/// Write the GitHub workflows that report on every pull request, a fork's too
#[derive(clap::Args)]
#[command(after_help = "Example:\n  testdelta init && git add .github/workflows")]
pub struct Args {
    /// The repository, or any folder in it
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Write one workflow, which cannot comment on a fork's pull request
    #[arg(long)]
    single: bool,
    /// Replace workflows of these names that say something else
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let repository = Repository::discover(&self.repo)?;
        let root = repository.work_dir().context("a bare clone has no files. Run `testdelta init` in a checkout")?;
        let folder = root.join(FOLDER);
        if self.single && folder.join(COMMENTING).exists() {
            bail!("{FOLDER}/{COMMENTING} would find no report from the single workflow. Delete it first");
        }

        // Every refusal comes before the first write, so that half a pair is never left.
        let mut missing = vec![];
        for (name, text) in if self.single { SINGLE } else { PAIR } {
            match holds(&folder.join(name), text).map_err(|error| anyhow!("could not read {FOLDER}/{name}: {error}"))? {
                Some(true) => {}
                Some(false) if !self.force => bail!("{FOLDER}/{name} exists and differs. To replace it, give --force"),
                _ => missing.push((name, text)),
            }
        }
        std::fs::create_dir_all(&folder).map_err(|error| anyhow!("could not make {}: {error}", folder.display()))?;
        for (name, text) in &missing {
            output::write(Some(&folder.join(name)), |out| out.write_all(text.as_bytes()))?;
            output::write(None, |out| writeln!(out, "Wrote {FOLDER}/{name}"))?;
        }
        let next = match (missing.is_empty(), self.single) {
            (true, _) => "The workflows are already in place.",
            (false, true) => "Commit it, and pull requests get their report.",
            (false, false) => "Commit them. Comments start once they are on the default branch.",
        };
        output::write(None, |out| writeln!(out, "{next}"))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Whether the file has `text`, whatever its line ends. `None` when there is no file.
fn holds(path: &Path, text: &str) -> std::io::Result<Option<bool>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(encoding_rs::UTF_8.decode(&bytes?).0.lines().eq(text.lines()))),
    }
}
