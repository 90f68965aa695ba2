//! The job's clone, and fetching what it lacks. libgit2 is built without a network, so the git program fetches.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use git2::Oid;

use super::client::{ATTEMPTS, pause};
use super::context::{self, Host};
use crate::snapshot::Repository;

pub struct Checkout<'h> {
    repository: Repository,
    folder: PathBuf,
    /// Only the workspace is trusted whoever owns it, as `actions/checkout` trusts it in a container.
    is_in_workspace: bool,
    host: &'h Host,
    timeout: Duration,
}

impl<'h> Checkout<'h> {
    pub fn open(folder: &Path, host: &'h Host, timeout: Duration) -> anyhow::Result<Self> {
        let workspace = context::variable("GITHUB_WORKSPACE").and_then(|path| Path::new(&path).canonicalize().ok());
        let is_in_workspace =
            workspace.zip(folder.canonicalize().ok()).is_some_and(|(workspace, folder)| folder.starts_with(workspace));
        if is_in_workspace {
            // SAFETY: this sets one of libgit2's globals before any other thread exists.
            unsafe { git2::opts::set_verify_owner_validation(false)? };
        }
        let repository = match Repository::discover(folder) {
            Err(crate::Error::NoRepository(_)) => bail!(
                "{} is not in a git repository. Run actions/checkout first; it needs git to make one",
                folder.display()
            ),
            other => other?,
        };
        let folder = repository.work_dir().unwrap_or(folder).to_owned();
        Ok(Self { repository, folder, is_in_workspace, host, timeout })
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// The id in an event or a variable, which must be a whole one.
    pub fn id(&self, sha: &str) -> anyhow::Result<Oid> {
        let id = self.repository.with(|git| Oid::from_str_ext(sha, git.object_format())).ok();
        id.filter(|id| id.to_string() == sha).with_context(|| format!("the event names `{sha}`, which is no commit id"))
    }

    /// Fetches those of `commits` that are missing, without their history if the clone is shallow.
    pub fn require(&mut self, commits: &[Oid]) -> anyhow::Result<()> {
        // `--depth` would cut the history of a whole clone, which later steps may need.
        let depth: &[&str] = if self.repository.is_shallow() { &["--depth=1"] } else { &[] };
        self.fetch(depth, &self.missing(commits.iter().copied())?)
    }

    /// The parents as the commit records them: libgit2 hides those beyond a shallow clone's edge.
    pub fn parents(&self, commit: Oid) -> anyhow::Result<Vec<Oid>> {
        let header = self.repository.with(|git| Ok(git.find_commit(commit)?.raw_header_bytes().to_vec()))?;
        let header = String::from_utf8_lossy(&header);
        header.lines().filter_map(|line| line.strip_prefix("parent ")).map(|sha| self.id(sha)).collect()
    }

    pub fn merge_base(&mut self, base: Oid, head: Oid) -> anyhow::Result<Oid> {
        if self.repository.is_shallow() {
            self.fetch(&["--unshallow"], &[base, head])?;
        }
        self.require(&[base, head])?;
        let found = self.repository.with(|git| git.merge_base(base, head));
        found.with_context(|| format!("could not find a common ancestor of {base} and {head}"))
    }

    /// Fetches the content of `commits` into a partial clone, which any sparse checkout is. libgit2 never would.
    pub fn fill(&mut self, commits: &[Oid]) -> anyhow::Result<()> {
        if !self.is_partial()? {
            return Ok(());
        }
        let tree = |&commit| self.repository.with(|git| Ok(git.find_commit(commit)?.tree_id()));
        self.fetch_objects(commits.iter().map(tree).collect::<Result<_, _>>()?)?;
        let mut blobs = BTreeSet::new();
        for &commit in commits {
            blobs.extend(self.repository.commit(commit)?.files().iter().map(|file| file.id));
        }
        self.fetch_objects(blobs)
    }

    fn is_partial(&self) -> anyhow::Result<bool> {
        let config = self.repository.with(|git| git.config())?;
        Ok(config.get_bool("remote.origin.promisor").unwrap_or(false)
            || config.get_entry("extensions.partialclone").is_ok())
    }

    fn missing(&self, ids: impl Iterator<Item = Oid>) -> anyhow::Result<Vec<Oid>> {
        Ok(self.repository.with(|git| {
            let objects = git.odb()?;
            Ok(ids.filter(|&id| !objects.exists_ext(id, git2::OdbLookupFlags::NO_REFRESH)).collect())
        })?)
    }

    fn fetch_objects(&mut self, ids: BTreeSet<Oid>) -> anyhow::Result<()> {
        self.fetch(&["--filter=blob:none"], &self.missing(ids.into_iter())?)
    }

    fn fetch(&mut self, options: &[&str], ids: &[Oid]) -> anyhow::Result<()> {
        let Some(first) = ids.first() else { return Ok(()) };
        let mut wanted = tempfile::tempfile().context("could not make a temporary file")?;
        wanted.write_all(ids.iter().map(|id| format!("{id}\n")).collect::<String>().as_bytes())?;
        for attempt in 1..=ATTEMPTS {
            wanted.rewind()?;
            let mut git = self.git(options);
            git.args(["fetch", "--quiet", "--no-tags", "--recurse-submodules=no", "--stdin"]).args(options);
            let output = git.arg("origin").stdin(wanted.try_clone()?).output();
            let output = output.with_context(|| format!("could not run git to fetch {first}. Install git"))?;
            if output.status.success() {
                break;
            }
            if attempt == ATTEMPTS {
                bail!(
                    "could not fetch {first} from origin. The workflow needs `contents: read` under `permissions:`; \
                     or give actions/checkout `fetch-depth: 0`. git says: {}",
                    String::from_utf8_lossy(&output.stderr).trim()
                );
            }
            std::thread::sleep(pause(attempt));
        }
        // A handle that is already open keeps the old edge of a shallow clone.
        self.repository = Repository::discover(&self.folder)?;
        Ok(())
    }

    /// git with its settings in the environment, where other processes cannot read the token.
    fn git(&self, options: &[&str]) -> Command {
        let setting = |name: &str, value: &str| (name.to_owned(), value.to_owned());
        let mut settings = vec![
            setting("gc.auto", "0"),
            setting("maintenance.auto", "false"),
            setting("http.lowSpeedLimit", "1"),
            setting("http.lowSpeedTime", &self.timeout.as_secs().to_string()),
        ];
        if options.contains(&"--filter=blob:none") {
            // Told which commits we have, the server would leave out their content.
            settings.push(setting("fetch.negotiationAlgorithm", "noop"));
        }
        if self.is_in_workspace {
            settings.push(setting("safe.directory", self.folder.to_string_lossy().trim_end_matches('/')));
        }
        if let Some(token) = context::token() {
            let header = format!("http.{}/.extraheader", self.host.server.origin().ascii_serialization());
            let credentials = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
            // The empty value drops the header that actions/checkout left; GitHub refuses two.
            settings.extend([setting(&header, ""), setting(&header, &format!("Authorization: Basic {credentials}"))]);
        }

        let inherited = context::variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0_usize);
        let mut git = Command::new("git");
        git.current_dir(&self.folder).env("GIT_TERMINAL_PROMPT", "0");
        git.env("GIT_CONFIG_COUNT", (inherited + settings.len()).to_string());
        for (index, (name, value)) in (inherited..).zip(settings) {
            git.env(format!("GIT_CONFIG_KEY_{index}"), name).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git
    }
}
