//! A GitHub on loopback that keeps state, and can be told to fail. Artifacts are served from a second port.

use std::io::{Cursor, Write};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::openapi;

pub const TOKEN: &str = "ghs_fake0token0for0tests";
pub const BOT: &str = "github-actions[bot]";
pub const REPOSITORY: &str = "acme/shop";
pub const REPOSITORY_ID: u64 = 100;
pub const FORK_ID: u64 = 200;
/// The size of a page, unless the request asks for another.
const PAGE: usize = 30;

#[derive(Clone)]
pub struct Comment {
    pub id: u64,
    pub pull_request: u64,
    pub author: Option<String>,
    pub body: String,
}

#[derive(Clone)]
pub struct PullRequest {
    pub number: u64,
    pub head: String,
    /// The id and owner of the head's repository.
    pub source: Option<(u64, &'static str)>,
    pub is_open: bool,
    pub files: Vec<Value>,
}

pub struct Artifact {
    pub name: String,
    pub bytes: Vec<u8>,
    pub digest: String,
    pub expired: bool,
}

pub enum Fault {
    /// Answers with this status, message and headers, and does nothing.
    Refuse(u16, String, Vec<(&'static str, String)>),
    /// Does the work, then answers 502.
    LoseReply,
    /// Does the work, and answers after any client has given up.
    Hang,
    /// Something that happens just before the request arrives.
    Meanwhile(Box<dyn FnOnce(&mut State) + Send>),
}

#[derive(Default)]
pub struct State {
    pub comments: Vec<Comment>,
    pub pull_requests: Vec<PullRequest>,
    /// An artifact's id is its position plus one.
    pub artifacts: Vec<Artifact>,
    pub run_attempt: u64,
    /// The token's owner, when GraphQL tells it. Otherwise comments are by `BOT`.
    pub viewer: Option<String>,
    pub is_read_only: bool,
    pub maintainers: Vec<&'static str>,
    /// Each applies once, to the first request whose line starts with its text.
    pub faults: Vec<(&'static str, Fault)>,
    /// `METHOD route`, with the route relative to the repository. Storage is `GET storage`.
    pub requests: Vec<String>,
    /// The `Authorization` headers of each request that git made.
    pub git_credentials: Vec<Vec<String>>,
    /// What a client or this fake did wrong. Any fails the test.
    violations: Vec<String>,
    last_id: u64,
    urls: (String, String),
}

pub struct Fake {
    state: Arc<Mutex<State>>,
    pub server_url: String,
    pub api_url: String,
    _servers: [MockServer; 2],
}

impl Fake {
    /// `prefix` is `/api/v3` for Enterprise Server.
    pub fn start(prefix: &'static str) -> Self {
        let state = Arc::new(Mutex::new(State { run_attempt: 1, viewer: Some(BOT.into()), ..State::default() }));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let serve = |respond: fn(&mut State, &Request, &str) -> ResponseTemplate| {
            let state = state.clone();
            let mock = Mock::given(wiremock::matchers::any())
                .respond_with(move |request: &Request| respond(&mut state.lock().unwrap(), request, prefix));
            runtime.block_on(async {
                let server = MockServer::builder().disable_request_recording().start().await;
                server.register(mock).await;
                server
            })
        };
        let servers = [serve(State::respond), serve(State::store)];
        state.lock().unwrap().urls = (servers[0].uri(), servers[1].uri());
        Self { state, server_url: servers[0].uri(), api_url: servers[0].uri() + prefix, _servers: servers }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.state().violations, [""; 0]);
        }
    }
}

impl State {
    pub fn add_comment(&mut self, pull_request: u64, author: Option<&str>, body: &str) -> Comment {
        self.last_id += 1;
        let comment = Comment { id: self.last_id, pull_request, author: author.map(Into::into), body: body.into() };
        self.comments.push(comment.clone());
        comment
    }

    pub fn upload(&mut self, name: &str, bytes: Vec<u8>) {
        let digest = format!("sha256:{}", digest(&bytes));
        self.artifacts.push(Artifact { name: name.into(), bytes, digest, expired: false });
    }

    fn store(&mut self, request: &Request, _: &str) -> ResponseTemplate {
        self.requests.push("GET storage".into());
        if request.headers.contains_key("authorization") {
            self.violations.push("the token was sent to the storage host".into());
        }
        let id: usize = request.url.path()[1..].parse().unwrap();
        let reply = ResponseTemplate::new(200).set_body_bytes(self.artifacts[id - 1].bytes.clone());
        self.with_fault("GET storage", |_| reply)
    }

    fn respond(&mut self, request: &Request, prefix: &str) -> ResponseTemplate {
        let credentials = request.headers.get_all("authorization").iter();
        let credentials: Vec<_> = credentials.map(|value| value.to_str().unwrap().to_owned()).collect();
        let path = request.url.path();
        if path.ends_with("/info/refs") {
            self.git_credentials.push(credentials);
            return ResponseTemplate::new(404);
        }
        let is_graphql = path == format!("{}/graphql", prefix.trim_end_matches("/v3"));
        let route = path.strip_prefix(&format!("{prefix}/repos/{REPOSITORY}/")).or(is_graphql.then_some("graphql"));
        let Some(route) = route else {
            self.violations.push(format!("no such path: {path}"));
            return ResponseTemplate::new(404);
        };
        let line = format!("{} {route}", request.method);
        self.requests.push(line.clone());
        if credentials != [format!("Bearer {TOKEN}")] {
            return refusal(401, "Bad credentials");
        }
        if request.headers.contains_key("transfer-encoding") {
            self.violations.push(format!("{line} has no length, which some proxies refuse"));
        }
        self.with_fault(&line, |state| {
            if is_graphql {
                let data = state.viewer.as_ref().map(|login| json!({ "viewer": { "login": login } }));
                return ResponseTemplate::new(200).set_body_json(json!({ "data": data }));
            }
            let (status, body, header) = match state.operate(request, route) {
                Ok(reply) => reply,
                Err((status, message)) => (status, json!({ "message": message }), None),
            };
            let body = openapi::check(request, &path[prefix.len()..], status, body, &mut state.violations);
            let reply = header.into_iter().fold(ResponseTemplate::new(status), |it, (k, v)| it.insert_header(k, v));
            if body.is_null() { reply } else { reply.set_body_json(body) }
        })
    }

    fn with_fault(&mut self, line: &str, work: impl FnOnce(&mut Self) -> ResponseTemplate) -> ResponseTemplate {
        let position = self.faults.iter().position(|(start, _)| line.starts_with(start));
        match position.map(|position| self.faults.remove(position).1) {
            None => work(self),
            Some(Fault::Refuse(status, message, headers)) => headers
                .into_iter()
                .fold(refusal(status, &message), |reply, (name, value)| reply.insert_header(name, value)),
            Some(Fault::LoseReply) => {
                work(self);
                ResponseTemplate::new(502)
            }
            Some(Fault::Hang) => work(self).set_delay(Duration::from_secs(600)),
            Some(Fault::Meanwhile(happen)) => {
                happen(self);
                work(self)
            }
        }
    }

    fn operate(&mut self, request: &Request, route: &str) -> Result<Reply, (u16, &'static str)> {
        const NOT_FOUND: (u16, &str) = (404, "Not Found");
        let method = request.method.as_str();
        if method != "GET" && self.is_read_only {
            return Err((403, "Resource not accessible by integration"));
        }
        let parts: Vec<_> = route.split('/').collect();
        let id = parts.iter().find_map(|part| part.parse::<u64>().ok()).unwrap_or(0);
        let pull_request = self.pull_requests.iter().find(|it| it.number == id).ok_or(NOT_FOUND).cloned();
        let comment = self.comments.iter().position(|it| it.id == id).ok_or(NOT_FOUND);
        let text = || {
            let text = request.body_json::<Value>().unwrap()["body"].as_str().unwrap().trim_end().to_owned();
            Some(text).filter(|text| text.chars().count() <= 65_536).ok_or((422, "Body is too long"))
        };
        let ok = |body| (200, body, None);
        Ok(match (method, &parts[..]) {
            ("GET", ["actions", "runs", _]) => ok(json!({ "run_attempt": self.run_attempt })),
            ("GET", ["actions", "runs", _, "artifacts"]) => {
                let named =
                    (1..).zip(&self.artifacts).filter(|(_, it)| Some(&it.name) == query(request, "name").as_ref());
                let listed = named
                    .map(|(id, it)| json!({ "id": id, "name": it.name, "expired": it.expired, "digest": it.digest }));
                ok(json!({ "artifacts": listed.collect::<Vec<_>>() }))
            }
            ("GET", ["actions", "artifacts", _, "zip"]) => {
                (302, Value::Null, Some(("location", format!("{}/{id}?signature=secret", self.urls.1))))
            }
            ("GET", ["collaborators", login, "permission"]) => {
                ok(json!({ "permission": if self.maintainers.contains(login) { "write" } else { "read" } }))
            }
            ("GET", ["pulls"]) => {
                let head = query(request, "head");
                let fits =
                    |it: &&PullRequest| it.is_open && it.source.map(|(_, owner)| format!("{owner}:{BRANCH}")) == head;
                self.page(request, self.pull_requests.iter().filter(fits).map(PullRequest::json).collect())
            }
            ("GET", ["pulls", _]) => ok(pull_request?.json()),
            ("GET", ["pulls", _, "files"]) => self.page(request, pull_request?.files),
            ("GET", ["issues", _, "comments"]) => {
                self.page(request, self.comments.iter().filter(|it| it.pull_request == id).map(Comment::json).collect())
            }
            ("POST", ["issues", _, "comments"]) => {
                let author = self.viewer.clone().unwrap_or_else(|| BOT.into());
                (201, self.add_comment(pull_request?.number, Some(&author), &text()?).json(), None)
            }
            ("PATCH", ["issues", "comments", _]) => {
                self.comments[comment?].body = text()?;
                ok(self.comments[comment?].json())
            }
            ("DELETE", ["issues", "comments", _]) => {
                self.comments.remove(comment?);
                (204, Value::Null, None)
            }
            _ => {
                self.violations.push(format!("no such operation: {method} {route}"));
                return Err(NOT_FOUND);
            }
        })
    }

    fn page(&self, request: &Request, items: Vec<Value>) -> Reply {
        let number = |name, default| query(request, name).map_or(default, |text| text.parse().unwrap());
        let (page, size) = (number("page", 1), number("per_page", PAGE).min(100));
        let link = |page, relation| {
            format!("<{}{}?per_page={size}&page={page}>; rel=\"{relation}\"", self.urls.0, request.url.path())
        };
        let links =
            (items.len() > page * size).then(|| ("link", [link(1, "first"), link(page + 1, "next")].join(", ")));
        (200, items.into_iter().skip((page - 1) * size).take(size).collect(), links)
    }
}

/// The status, the body and one header.
type Reply = (u16, Value, Option<(&'static str, String)>);

/// The name of every pull request's branch. It must be encoded in a URL.
pub const BRANCH: &str = "fix/a&b+c#1";

impl Comment {
    fn json(&self) -> Value {
        json!({ "id": self.id, "body": self.body, "user": self.author.as_ref().map(|login| json!({ "login": login })) })
    }
}

impl PullRequest {
    fn json(&self) -> Value {
        let repo = self.source.map(|(id, _)| json!({ "id": id }));
        json!({ "number": self.number, "head": { "sha": self.head, "repo": repo } })
    }
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(vec![]));
    for (name, bytes) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn query(request: &Request, name: &str) -> Option<String> {
    request.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

fn refusal(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({ "message": message }))
}
