//! Which two commits an event is about.

use git2::Oid;

use super::checkout::Checkout;
use super::context;
use super::event::{Event, PullRequest, Push};

pub struct Revisions {
    pub base: Oid,
    /// What is compared with the base. For a pull request it is GitHub's test merge.
    pub head: Oid,
    /// The commit that the author pushed, whose lines a reviewer sees.
    pub shown: Oid,
}

/// Why an event leaves nothing to compare with.
pub struct NoBase(pub &'static str);

/// The revisions of `event`, all present in the clone afterwards.
pub fn choose(event: &Event, checkout: &mut Checkout) -> anyhow::Result<Result<Revisions, NoBase>> {
    let (base, head) = match event {
        Event::PullRequest(event) => return of_pull_request(&event.pull_request, checkout).map(Ok),
        Event::MergeGroup(group) => (&group.base_sha, &group.head_sha),
        Event::Push(push) => match no_base(push) {
            Some(reason) => return Ok(Err(reason)),
            None => (&push.before, &push.after),
        },
    };
    let (base, head) = (checkout.id(base)?, checkout.id(head)?);
    checkout.require(&[base, head])?;
    Ok(Ok(Revisions { base, head, shown: head }))
}

/// The test merge against its first parent. The event's `base.sha` may lag behind that, and blame others' work.
fn of_pull_request(pull_request: &PullRequest, checkout: &mut Checkout) -> anyhow::Result<Revisions> {
    let shown = checkout.id(&pull_request.head.sha)?;
    // Not `HEAD`: a workflow may check out another ref.
    let merge = checkout.id(&context::required("GITHUB_SHA")?)?;
    checkout.require(&[merge])?;
    if let [base, merged] = checkout.parents(merge)?[..]
        && merged == shown
    {
        checkout.require(&[base, shown])?;
        return Ok(Revisions { base, head: merge, shown });
    }
    // GitHub sometimes hands out the merge of an earlier push, and has none for a closed pull request.
    let base = checkout.merge_base(checkout.id(&pull_request.base.sha)?, shown)?;
    Ok(Revisions { base, head: shown, shown })
}

fn no_base(push: &Push) -> Option<NoBase> {
    let is_null = |sha: &str| sha.bytes().all(|digit| digit == b'0');
    if is_null(&push.before) {
        Some(NoBase("this push creates its branch or tag"))
    } else if is_null(&push.after) {
        Some(NoBase("this push deletes its branch or tag"))
    } else {
        push.forced.then_some(NoBase("this push rewrites its branch's history"))
    }
}
