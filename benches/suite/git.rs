//! The git program, for preparing input.

use std::path::Path;

use anyhow::Result;

use crate::measure::{command, output};

pub fn lines(folder: &Path, args: &[&str]) -> Result<Vec<String>> {
    let settings = ["-c", "core.quotePath=false", "-c", "user.name=bench", "-c", "user.email=bench@example.com"];
    Ok(output(command("git", folder, &[&settings[..], args].concat()))?.lines().map(String::from).collect())
}

/// Commits these files to the repository in `folder`, which is made if it is not there.
pub fn commit(folder: &Path, files: impl IntoIterator<Item = (String, String)>) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for (path, text) in files {
        std::fs::write(folder.join(path), text)?;
    }
    for args in [&["init", "--quiet"][..], &["add", "--all"], &["commit", "--quiet", "--message", "generated"]] {
        lines(folder, args)?;
    }
    Ok(())
}
