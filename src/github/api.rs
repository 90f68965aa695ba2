//! The operations that the Action uses, and of each reply only the fields that it reads.

use std::time::Duration;

use anyhow::Context as _;
use bytes::Bytes;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::{Call, Client, Failure};
use super::context::{self, Host};

const ACTIONS: &str = "actions: read";
/// Reading needs less, but whoever reads here is about to comment.
const PULL_REQUESTS: &str = "pull-requests: write";
/// Any permission brings that of reading the repository's metadata.
const METADATA: &str = "contents: read";

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

#[derive(Deserialize)]
pub struct Repository {
    pub id: Option<u64>,
    pub full_name: Option<String>,
}

impl Repository {
    /// By id where both have one, since a repository can be renamed.
    pub fn is(&self, other: &Self) -> bool {
        match self.id.zip(other.id) {
            Some((ours, theirs)) => ours == theirs,
            None => self.full_name.is_some() && self.full_name == other.full_name,
        }
    }
}

#[derive(Deserialize)]
pub struct Branch {
    pub sha: String,
    /// `None` once a fork is deleted.
    pub repo: Option<Repository>,
}

#[derive(Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub head: Branch,
}

#[derive(Deserialize)]
pub struct ChangedFile {
    pub filename: String,
    pub previous_filename: Option<String>,
}

#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    pub body: Option<String>,
    pub user: Option<User>,
}

#[derive(Deserialize)]
pub struct Artifact {
    pub id: u64,
    pub name: String,
    #[serde(default)]
    pub expired: bool,
    pub digest: Option<String>,
}

pub struct Api<'h> {
    client: Client,
    host: &'h Host,
}

impl<'h> Api<'h> {
    pub fn new(host: &'h Host, timeout: Duration) -> anyhow::Result<Self> {
        let token =
            context::token().context("GITHUB_TOKEN is not set. Set it to `${{ github.token }}` under `env:`")?;
        Ok(Self { client: Client::new(&host.api, &token, timeout)?, host })
    }

    /// The login of the token's owner. GraphQL tells it for every sort of token, REST only for a person's.
    pub fn viewer(&self) -> Option<String> {
        let call = Call::new(Method::POST, self.host.graphql.clone(), METADATA);
        let reply: serde_json::Value = self.client.json(&call.body(json!({ "query": "{viewer{login}}" }))).ok()?;
        Some(reply.pointer("/data/viewer/login")?.as_str()?.to_owned())
    }

    pub fn may_push(&self, login: &str) -> Result<bool, Failure> {
        #[derive(Deserialize)]
        struct Access {
            permission: String,
        }
        let call = self.call(Method::GET, &format!("collaborators/{login}/permission"), METADATA);
        // GitHub reports the maintain role as `write`, and triage as `read`.
        self.client.json(&call).map(|Access { permission }| matches!(permission.as_str(), "admin" | "write"))
    }

    pub fn latest_attempt(&self, run: u64) -> Result<Option<u64>, Failure> {
        #[derive(Deserialize)]
        struct Run {
            run_attempt: Option<u64>,
        }
        let call = self.call(Method::GET, &format!("actions/runs/{run}"), ACTIONS);
        self.client.json(&call).map(|Run { run_attempt }| run_attempt)
    }

    pub fn artifacts(&self, run: u64, name: &str) -> Result<Vec<Artifact>, Failure> {
        #[derive(Deserialize)]
        struct Page {
            artifacts: Vec<Artifact>,
        }
        let call = self.call(Method::GET, &format!("actions/runs/{run}/artifacts"), ACTIONS);
        self.client.json(&call.query(&[("name", name), ("per_page", "100")])).map(|Page { artifacts }| artifacts)
    }

    pub fn download(&self, artifact: u64, most_bytes: usize) -> Result<Bytes, Failure> {
        let call = self.call(Method::GET, &format!("actions/artifacts/{artifact}/zip"), ACTIONS);
        Ok(self.client.send(&call.reply_bytes(most_bytes))?.into_body())
    }

    /// `head` is `owner:branch`; GitHub ignores a branch alone.
    pub fn open_pull_requests(&self, head: &str) -> Result<Vec<PullRequest>, Failure> {
        self.client.list(self.call(Method::GET, "pulls", PULL_REQUESTS).query(&[("state", "open"), ("head", head)]))
    }

    pub fn pull_request(&self, number: u64) -> Result<PullRequest, Failure> {
        self.client.json(&self.call(Method::GET, &format!("pulls/{number}"), PULL_REQUESTS))
    }

    pub fn changed_files(&self, number: u64) -> Result<Vec<ChangedFile>, Failure> {
        self.client.list(self.call(Method::GET, &format!("pulls/{number}/files"), PULL_REQUESTS))
    }

    pub fn comments(&self, number: u64) -> Result<Vec<Comment>, Failure> {
        self.client.list(self.call(Method::GET, &format!("issues/{number}/comments"), PULL_REQUESTS))
    }

    /// Tried once, as is `update_comment`.
    pub fn create_comment(&self, number: u64, body: &str) -> Result<Comment, Failure> {
        let call =
            self.call(Method::POST, &format!("issues/{number}/comments"), PULL_REQUESTS).body(json!({ "body": body }));
        call.parse(&self.client.send_once(&call)?)
    }

    pub fn update_comment(&self, id: u64, body: &str) -> Result<(), Failure> {
        let call = self.call(Method::PATCH, &format!("issues/comments/{id}"), PULL_REQUESTS);
        self.client.send_once(&call.body(json!({ "body": body }))).map(drop)
    }

    pub fn delete_comment(&self, id: u64) -> Result<(), Failure> {
        self.client.send(&self.call(Method::DELETE, &format!("issues/comments/{id}"), PULL_REQUESTS)).map(drop)
    }

    fn call(&self, method: Method, route: &str, permission: &'static str) -> Call {
        let mut url = self.host.api.clone();
        url.set_path(&format!("{}/repos/{}/{route}", self.host.api.path().trim_end_matches('/'), self.host.repository));
        Call::new(method, url, permission)
    }
}
