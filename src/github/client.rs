//! Calls to GitHub's API, each with a deadline, a cap on its reply and a bounded number of tries.
//!
//! octocrab's own retries repeat a POST, and its typed calls read replies without a cap, so only its transport is used.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Context as _;
use bytes::Bytes;
use http::{HeaderMap, Method, Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use octocrab::Octocrab;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::log;

/// How often one call is tried.
pub const ATTEMPTS: u32 = 4;
/// The longest wait for a rate limit to pass. Beyond it, a new run costs less than an idle runner.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// The first wait for a rate limit that names none.
const USUAL_WAIT: Duration = Duration::from_secs(60);
/// A page of 100 comments or patches, each of the greatest size.
const REPLY_BYTES: usize = 64 << 20;
const PAGES: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("GitHub refused {call} ({message}). Add this line under `permissions:` in the workflow: `{permission}`")]
    Forbidden { call: String, message: String, permission: &'static str },
    #[error("GitHub rejected the token. Set GITHUB_TOKEN to `${{{{ github.token }}}}` or to another valid token")]
    BadToken,
    #[error("the pull request's conversation is locked")]
    Locked,
    #[error("GitHub does not have what {call} asks for")]
    Gone { call: String },
    #[error("GitHub's rate limit stops {call} for {} seconds. Re-run this job after that", .wait.unwrap_or(USUAL_WAIT).as_secs())]
    RateLimited { call: String, wait: Option<Duration> },
    /// The call may have taken effect, or not.
    #[error("{call} failed: {cause}. Re-run this job when GitHub answers again")]
    Unclear { call: String, cause: String },
    #[error("the reply to {call} is larger than the limit of {} MiB", .limit >> 20)]
    TooLarge { call: String, limit: usize },
    #[error("{call} failed: {cause}")]
    Other { call: String, cause: String },
}

impl Failure {
    /// Waits until another try is worth making, after the `attempt`th. `false` when none is.
    pub fn wait_out(&self, attempt: u32) -> bool {
        let (call, wait, cause) = match self {
            Self::RateLimited { call, wait } => (call, wait.unwrap_or(USUAL_WAIT * attempt), "GitHub's rate limit"),
            Self::Unclear { call, cause } => (call, Duration::ZERO, cause.as_str()),
            _ => return false,
        };
        if attempt >= ATTEMPTS || wait > LONGEST_WAIT {
            return false;
        }
        let wait = wait.max(pause(attempt));
        log::remark(&format!("{call} failed: {cause}. Trying again in {wait:?}"));
        std::thread::sleep(wait);
        true
    }
}

pub struct Call {
    method: Method,
    url: Url,
    body: Option<Value>,
    /// The line of YAML that lets a workflow make this call.
    permission: &'static str,
    reply_bytes: usize,
}

impl Call {
    pub fn new(method: Method, url: Url, permission: &'static str) -> Self {
        Self { method, url, body: None, permission, reply_bytes: REPLY_BYTES }
    }

    pub fn body(self, body: Value) -> Self {
        Self { body: Some(body), ..self }
    }

    pub fn query(mut self, pairs: &[(&str, &str)]) -> Self {
        self.url.query_pairs_mut().extend_pairs(pairs);
        self
    }

    pub fn reply_bytes(self, reply_bytes: usize) -> Self {
        Self { reply_bytes, ..self }
    }

    fn name(&self) -> String {
        format!("{} {}", self.method, self.url.path())
    }

    fn failed(&self, cause: impl ToString) -> Failure {
        Failure::Other { call: self.name(), cause: cause.to_string() }
    }

    pub fn parse<T: DeserializeOwned>(&self, reply: &Response<Bytes>) -> Result<T, Failure> {
        serde_json::from_slice(reply.body())
            .map_err(|error| self.failed(format!("the reply is not GitHub's ({error}). Check GITHUB_API_URL")))
    }
}

pub struct Client {
    octocrab: Octocrab,
    runtime: tokio::runtime::Runtime,
}

impl Client {
    /// The token goes to the host of `api` alone: reqwest drops it when a redirect leads elsewhere.
    pub fn new(api: &Url, token: &str, timeout: Duration) -> anyhow::Result<Self> {
        // An error only means that a provider is installed already.
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let http = reqwest::Client::builder().timeout(timeout).build().context("could not set up HTTPS")?;
        let octocrab = {
            let _inside = runtime.enter();
            // octocrab puts its base's path before every URL, which is wrong for Enterprise Server's GraphQL.
            let host = api.origin().ascii_serialization();
            Octocrab::builder().base_uri(host)?.personal_token(token).build_with_reqwest(http)?
        };
        Ok(Self { octocrab, runtime })
    }

    pub fn json<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Failure> {
        call.parse(&self.send(call)?)
    }

    /// The items of every page of a list.
    pub fn list<T: DeserializeOwned>(&self, call: Call) -> Result<Vec<T>, Failure> {
        let mut call = call.query(&[("per_page", "100")]);
        let mut items = vec![];
        for _ in 0..PAGES {
            let reply = self.send(&call)?;
            items.extend(call.parse::<Vec<T>>(&reply)?);
            match next_page(reply.headers()) {
                None => return Ok(items),
                Some(next) if next.origin() == call.url.origin() => call.url = next,
                Some(_) => return Err(call.failed("its next page is on another host. Check GITHUB_API_URL")),
            }
        }
        Err(call.failed(format!("it has more than {PAGES} pages")))
    }

    pub fn send(&self, call: &Call) -> Result<Response<Bytes>, Failure> {
        let mut attempt = 1;
        loop {
            match self.send_once(call) {
                Err(failure) if failure.wait_out(attempt) => attempt += 1,
                settled => return settled,
            }
        }
    }

    /// For a write that may have arrived, or be outdated, by the time of another try.
    pub fn send_once(&self, call: &Call) -> Result<Response<Bytes>, Failure> {
        let request = http::Request::builder().method(&call.method).uri(call.url.as_str());
        let request = self.octocrab.build_request(request, call.body.as_ref()).map_err(|error| call.failed(error))?;
        let exchange = async {
            let (head, body) = self.octocrab.execute(request).await?.into_parts();
            let body = Limited::new(body, call.reply_bytes).collect().await?.to_bytes();
            Ok::<_, Box<dyn std::error::Error + Send + Sync>>(Response::from_parts(head, body))
        };
        match self.runtime.block_on(exchange) {
            Ok(reply) if reply.status().is_success() => Ok(reply),
            Ok(reply) => Err(refusal(call, &reply)),
            Err(error) if error.is::<LengthLimitError>() => {
                Err(Failure::TooLarge { call: call.name(), limit: call.reply_bytes })
            }
            // The outer errors quote the URL, which for an artifact holds a signature.
            Err(error) => Err(Failure::Unclear {
                call: call.name(),
                cause: anyhow::Error::from_boxed(error).root_cause().to_string(),
            }),
        }
    }
}

/// How long to wait after the `attempt`th try failed, counting from 1.
pub fn pause(attempt: u32) -> Duration {
    Duration::from_millis(250 << attempt)
}

fn refusal(call: &Call, reply: &Response<Bytes>) -> Failure {
    #[derive(Deserialize)]
    struct Explanation {
        message: String,
    }
    let status = reply.status();
    let message = call.parse(reply).map_or_else(|_| "no reason given".to_owned(), |Explanation { message }| message);
    let wait = stated_wait(reply.headers());
    let names_a_limit = wait.is_some() || message.contains("rate limit");
    if status == StatusCode::TOO_MANY_REQUESTS || (status == StatusCode::FORBIDDEN && names_a_limit) {
        return Failure::RateLimited { call: call.name(), wait };
    }
    let cause = format!("status {} ({message})", status.as_u16());
    match status {
        StatusCode::UNAUTHORIZED => Failure::BadToken,
        StatusCode::FORBIDDEN if message.contains("is locked") => Failure::Locked,
        StatusCode::FORBIDDEN => Failure::Forbidden { call: call.name(), message, permission: call.permission },
        StatusCode::NOT_FOUND | StatusCode::GONE => Failure::Gone { call: call.name() },
        _ if status.is_server_error() => Failure::Unclear { call: call.name(), cause },
        _ => call.failed(cause),
    }
}

/// The wait that a rate limit asks for, by the order in GitHub's documentation.
fn stated_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    let until_reset = || {
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
        Some(reset.saturating_sub(SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs()))
    };
    number("retry-after").or_else(until_reset).map(Duration::from_secs)
}

fn next_page(headers: &HeaderMap) -> Option<Url> {
    let links = headers.get(http::header::LINK)?.to_str().ok()?;
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, relation)| relation.contains(r#"rel="next""#))?.0.parse().ok()
}
