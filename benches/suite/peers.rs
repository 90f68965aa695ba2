//! Other tools on the same work. A tool that is not installed is left out.

use std::path::Path;

use anyhow::Result;

use crate::git;
use crate::measure::{Bench, Job, Target, command, output, testdelta};
use crate::repository::Project;

/// Reads each listed file with find-test-names. A file that it cannot parse costs it nothing more.
const FIND_TEST_NAMES: &str = "const fs = require('fs'), { getTestNames } = require('find-test-names');
for (const file of fs.readFileSync(0, 'utf8').split('\\n')) try { getTestNames(fs.readFileSync(file, 'utf8'), true) } catch {}";

fn is_installed(program: &str) -> bool {
    output(command(program, Path::new("."), &["--version"])).is_ok()
}

pub fn measure(bench: &Bench<'_>, project: &Project) -> Result<()> {
    let has = |extensions: &[&str]| {
        project.test_files.iter().any(|file| extensions.iter().any(|extension| file.ends_with(extension)))
    };
    let is_javascript = has(&[".js", ".ts"]);
    let scan = |folder: &Path| testdelta(folder, &["scan", "--no-dependencies", "--format", "json"]);

    let work = "`scan --no-dependencies` / find-test-names";
    if let Some(peers) = bench.options.peers.as_ref().filter(|_| is_javascript && bench.wants(work)) {
        let (checkout, list) = (bench.scratch(&project.name), bench.scratch("files"));
        git::lines(&project.folder, &["clone", "--quiet", "--shared", ".", &checkout.to_string_lossy()])?;
        std::fs::write(&list, project.test_files.iter().map(String::as_str).collect::<Vec<_>>().join("\n"))?;
        let mut peer = command("node", &checkout, &["--eval", FIND_TEST_NAMES]);
        peer.env("NODE_PATH", peers.canonicalize()?.join("node_modules"));
        bench.race(&project.name, work, Target::Leaner(10.0), scan(&checkout), Job(peer, Some(list)))?;
    }

    // pytest must be able to import the project, so this row needs a checkout with its packages installed.
    let collect = || command("pytest", &project.folder, &["--collect-only", "-q", "-p", "no:cacheprovider"]);
    let work = "`scan --no-dependencies` / `pytest --collect-only`";
    if has(&[".py"]) && bench.wants(work) && output(collect()).is_ok() {
        bench.race(&project.name, work, Target::Faster(10.0), scan(&project.folder), collect())?;
    }

    let work = "`compare --changed-only` / checkwash, median commit";
    if (is_javascript || has(&[".py"])) && bench.wants(work) && is_installed("checkwash") {
        let ours = |commit: &str| Ok(project.on_commit(&["compare", "--changed-only"], commit).into());
        let peer = |commit: &str| {
            Ok(command("checkwash", &project.folder, &["check", &format!("{commit}~..{commit}")]).into())
        };
        project.race_by_commit(bench, work, Target::Faster(10.0), [&ours, &peer])?;
    }
    Ok(())
}
