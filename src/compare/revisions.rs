//! Which two snapshots are compared.

use git2::{ErrorCode, Oid};

use crate::error::{During, Error, Result};
use crate::model::{Message, Version};
use crate::snapshot::{Repository, Snapshot};

const REMOTES: [&str; 2] = ["upstream", "origin"];
const USUAL_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

/// The revisions as a user names them.
#[derive(Debug, Default, Clone)]
pub struct Revisions {
    /// A revision, `A..B` or `A...B`. By default, the merge base with the default branch.
    pub base: Option<String>,
    /// By default, the work tree.
    pub head: Option<String>,
    /// The index as the head.
    pub staged: bool,
}

/// The two sides of a comparison.
pub struct Sides {
    pub base: Snapshot,
    pub head: Snapshot,
    pub base_version: Version,
    pub head_version: Version,
}

#[derive(Clone, Copy)]
enum Base<'a> {
    Exactly(&'a str),
    MergeBaseWith(&'a str),
    Default,
}

impl Sides {
    /// With no `base`, every test of `head` is new.
    pub fn of_commits(repository: &Repository, base: Option<Oid>, head: Oid) -> Result<Self> {
        let head_side = || Ok((repository.commit(head)?, version(Some(head), Message::default())));
        Self::read(repository, (base, Message::default()), head_side)
    }

    fn read(
        repository: &Repository,
        (base, label): (Option<Oid>, Message),
        head: impl FnOnce() -> Result<(Snapshot, Version)> + Send,
    ) -> Result<Self> {
        let base_version = version(base, if base.is_some() { label } else { Message::new("an empty tree") });
        let read_base = || base.map_or(Ok(Snapshot::empty()), |id| repository.commit(id));
        let (base, head) = crate::workers::on_workers(|| rayon::join(read_base, head));
        let (head, head_version) = head?;
        Ok(Self { base: base?, head, base_version, head_version })
    }
}

impl Revisions {
    pub fn resolve(&self, repository: &Repository) -> Result<Sides> {
        let (base, head) = self.ends()?;
        let head = head.map(|name| repository.resolve(name)).transpose()?;
        let tips = match head {
            Some(id) => vec![id],
            None => checked_out(repository)?,
        };
        let base = match base {
            // Before the first commit, and so in a hook that checks it, there is no HEAD.
            Base::Default | Base::Exactly("HEAD") if tips.is_empty() => (None, Message::default()),
            Base::Exactly(name) => (Some(repository.resolve(name)?), Message::default()),
            Base::MergeBaseWith(name) => merge_base(repository, name, repository.resolve(name)?, &tips)?,
            Base::Default => {
                let (name, id) = default_branch(repository)?;
                merge_base(repository, &name, id, &tips)?
            }
        };
        Sides::read(repository, base, || match head {
            Some(id) => Ok((repository.commit(id)?, version(head, Message::default()))),
            None if self.staged => Ok((repository.staged()?, version(None, Message::new("the index")))),
            None => Ok((repository.work_tree()?, version(None, Message::new("the work tree")))),
        })
    }

    fn ends(&self) -> Result<(Base<'_>, Option<&str>)> {
        fn or_head(name: &str) -> &str {
            if name.is_empty() { "HEAD" } else { name }
        }
        let (base, end) = match self.base.as_deref() {
            None => (Base::Default, ""),
            Some(base) => match (base.split_once("..."), base.split_once("..")) {
                (Some((start, end)), _) => (Base::MergeBaseWith(or_head(start)), end),
                (None, Some((start, end))) => (Base::Exactly(or_head(start)), end),
                (None, None) => (Base::Exactly(base), ""),
            },
        };
        let end = Some(end).filter(|end| !end.is_empty());
        if usize::from(end.is_some()) + usize::from(self.head.is_some()) + usize::from(self.staged) > 1 {
            return Err(Error::Invalid(
                "the head is named twice. Give one of a range's end, --head and --staged".into(),
            ));
        }
        Ok((base, end.or(self.head.as_deref())))
    }
}

fn version(commit: Option<Oid>, label: Message) -> Version {
    Version { commit: commit.map(|id| id.to_string()), label }
}

/// The parents that the next commit would have: none on an unborn branch, two during a merge.
fn checked_out(repository: &Repository) -> Result<Vec<Oid>> {
    let read = |git: &git2::Repository| match git.head() {
        Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(vec![]),
        head => Ok([head?.peel_to_commit()?.id()].into_iter().chain(git.refname_to_id("MERGE_HEAD").ok()).collect()),
    };
    repository.with(read).during(|| "read HEAD".into())
}

fn merge_base(repository: &Repository, name: &str, id: Oid, tips: &[Oid]) -> Result<(Option<Oid>, Message)> {
    let label = Message::new("the merge base with ").code(name);
    if tips.is_empty() {
        return Ok((None, label));
    }
    match repository.with(|git| git.merge_base_many(&[&[id], tips].concat())) {
        Err(error) if error.code() == ErrorCode::NotFound => Err(Error::Invalid(if repository.is_shallow() {
            format!(
                "this shallow clone lacks the merge base with `{name}`. Run `git fetch --unshallow`, or name a base with --base"
            )
        } else {
            format!(
                "the head and `{name}` have no history in common. To compare them as they are, give `--base {name}`"
            )
        })),
        found => Ok((Some(found.during(|| format!("find the merge base with `{name}`"))?), label)),
    }
}

/// The default branch of `upstream`, else of `origin`, else of this clone.
fn default_branch(repository: &Repository) -> Result<(String, Oid)> {
    let find = |git: &git2::Repository| {
        let remote = REMOTES.iter().flat_map(|remote| {
            ["HEAD"].iter().chain(&USUAL_BRANCHES).map(move |branch| format!("refs/remotes/{remote}/{branch}"))
        });
        let configured = git.config()?.get_string("init.defaultBranch").ok();
        let local = configured.as_deref().into_iter().chain(USUAL_BRANCHES).map(|name| format!("refs/heads/{name}"));
        // With a remote, a lone branch is more likely the one under review than the default.
        let is_alone = git.remotes()?.is_empty() && git.branches(None)?.take(2).count() == 1 && !git.head_detached()?;
        let mut names =
            remote.chain(git.is_bare().then(|| "HEAD".into())).chain(local).chain(is_alone.then(|| "HEAD".into()));
        Ok(names.find_map(|name| {
            let branch = git.find_reference(&name).ok()?.resolve().ok()?;
            Some((String::from_utf8_lossy(branch.shorthand_bytes()).into_owned(), branch.target()?))
        }))
    };
    repository.with(find).during(|| "look for the default branch".into())?.ok_or_else(|| {
        let advice =
            "Name a base with --base, such as `--base main...`; a shallow or single-branch clone must fetch it first";
        Error::Invalid(format!("this clone has no default branch to compare with. {advice}"))
    })
}
