//! The one comment that a pull request gets, found by its marker and its author and updated in place.

use std::str::FromStr;

use super::api::{Api, Comment};
use super::client::{ATTEMPTS, Failure};

/// Who writes with a workflow's own token.
const ACTIONS_BOT: &str = "github-actions[bot]";

/// Tells apart the comments and artifacts of a matrix's jobs. It may be empty.
#[derive(Debug, Clone, Default)]
pub struct Key(String);

impl FromStr for Key {
    type Err = &'static str;

    fn from_str(key: &str) -> Result<Self, Self::Err> {
        let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        if is_plain && key.len() <= 64 {
            Ok(Self(key.to_owned()))
        } else {
            Err("a key has at most 64 letters, digits, `.`, `_` and `-`")
        }
    }
}

impl Key {
    /// The first line of the comment.
    pub fn marker(&self) -> String {
        format!("<!-- testdelta{} -->", self.after(':'))
    }

    pub fn artifact(&self) -> String {
        format!("testdelta-report{}", self.after('-'))
    }

    fn after(&self, separator: char) -> String {
        if self.0.is_empty() { String::new() } else { format!("{separator}{}", self.0) }
    }
}

/// What a pull request's comment should say.
pub struct Draft {
    pub pull_request: u64,
    /// The commit that the text is about.
    pub head: String,
    /// Starts with the marker's line.
    pub body: String,
    /// Whether the text is worth a comment where there is none yet.
    pub may_create: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Outcome {
    Created,
    Updated,
    Unchanged,
    NotNeeded,
    /// The pull request has another head by now.
    Superseded,
}

/// Leaves the pull request with at most one comment of ours, which says what `draft` does.
///
/// GitHub has no idempotency key and no precondition. So a write that failed is never simply repeated: the comments
/// and the head are looked at again first. Of several comments the oldest stays, so runs that race agree on which.
pub fn publish(api: &Api, draft: &Draft) -> Result<Outcome, Failure> {
    let mut sticky = Sticky { api, draft, author: None, has_created: false };
    let mut attempt = 1;
    loop {
        match sticky.write() {
            // Someone deleted the comment between the look and the write.
            Err(Setback::Writing(Failure::Gone { .. })) if attempt < ATTEMPTS => {}
            Err(Setback::Writing(failure)) if failure.wait_out(attempt) => {}
            settled => return settled.map_err(|(Setback::Writing(failure) | Setback::Final(failure))| failure),
        }
        attempt += 1;
    }
}

enum Setback {
    Writing(Failure),
    /// Of a call that has had all its tries.
    Final(Failure),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Final(failure)
    }
}

struct Sticky<'a> {
    api: &'a Api<'a>,
    draft: &'a Draft,
    /// Asked for only when some comment has the marker.
    author: Option<String>,
    has_created: bool,
}

impl Sticky<'_> {
    fn write(&mut self) -> Result<Outcome, Setback> {
        let mut ours = self.ours()?;
        if ours.is_empty() {
            if !self.draft.may_create {
                return Ok(Outcome::NotNeeded);
            }
            if self.is_superseded()? {
                return Ok(Outcome::Superseded);
            }
            self.create()?;
            ours = self.ours()?;
        }
        // A list may lag behind the comment that was just created.
        let Some((oldest, others)) = ours.split_first() else { return Ok(Outcome::Created) };
        let outcome = self.update(oldest)?;
        for duplicate in others {
            match self.api.delete_comment(duplicate.id) {
                Ok(()) | Err(Failure::Gone { .. }) => {}
                Err(failure) => return Err(failure.into()),
            }
        }
        Ok(outcome)
    }

    fn create(&mut self) -> Result<(), Setback> {
        self.has_created = true;
        let created = self.api.create_comment(self.draft.pull_request, &self.draft.body).map_err(Setback::Writing)?;
        self.author = created.user.map(|user| user.login).or(self.author.take());
        Ok(())
    }

    fn update(&self, comment: &Comment) -> Result<Outcome, Setback> {
        // GitHub trims a body, and saves one that was edited in a browser with CRLF.
        if comment.body.as_deref().unwrap_or_default().trim_end().lines().eq(self.draft.body.trim_end().lines()) {
            return Ok(if self.has_created { Outcome::Created } else { Outcome::Unchanged });
        }
        if self.is_superseded()? {
            return Ok(Outcome::Superseded);
        }
        self.api.update_comment(comment.id, &self.draft.body).map_err(Setback::Writing)?;
        Ok(Outcome::Updated)
    }

    /// Oldest first.
    fn ours(&mut self) -> Result<Vec<Comment>, Failure> {
        let marker = self.draft.body.lines().next();
        let mut comments = self.api.comments(self.draft.pull_request)?;
        comments.retain(|comment| comment.body.as_deref().and_then(|body| body.lines().next()) == marker);
        if !comments.is_empty() {
            let author = self.author.get_or_insert_with(|| self.api.viewer().unwrap_or_else(|| ACTIONS_BOT.to_owned()));
            comments.retain(|comment| comment.user.as_ref().is_some_and(|user| user.login == *author));
        }
        comments.sort_by_key(|comment| comment.id);
        // Were one listed on two pages, it would be deleted as its own duplicate.
        comments.dedup_by_key(|comment| comment.id);
        Ok(comments)
    }

    fn is_superseded(&self) -> Result<bool, Failure> {
        Ok(self.api.pull_request(self.draft.pull_request)?.head.sha != self.draft.head)
    }
}
