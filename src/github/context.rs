//! What GitHub tells a job through its standard variables.

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::Context as _;
use serde::de::DeserializeOwned;
use url::Url;

/// The repository that the job runs for, and the server that has it.
pub struct Host {
    /// `owner/name`
    pub repository: String,
    pub server: Url,
    pub api: Url,
    pub graphql: Url,
}

impl Host {
    pub fn from_environment() -> anyhow::Result<Self> {
        let url = |name| variable(name).map(|value| web_url(name, &value)).transpose();
        let api = url("GITHUB_API_URL")?.map_or_else(|| "https://api.github.com".parse(), Ok)?;
        // Enterprise Server has `/api/v3` and `/api/graphql`; github.com has `/` and `/graphql`.
        let beside_api = || api.join(&format!("{}/graphql", api.path().trim_end_matches('/').trim_end_matches("/v3")));
        Ok(Self {
            repository: required("GITHUB_REPOSITORY")?,
            server: url("GITHUB_SERVER_URL")?.map_or_else(|| "https://github.com".parse(), Ok)?,
            graphql: url("GITHUB_GRAPHQL_URL")?.map_or_else(beside_api, Ok)?,
            api,
        })
    }

    /// The repository's page.
    pub fn page(&self) -> String {
        format!("{}/{}", self.server.as_str().trim_end_matches('/'), self.repository)
    }

    pub fn run_page(&self, run: u64) -> String {
        format!("{}/actions/runs/{run}", self.page())
    }
}

/// A variable's value. An Action passes an input that was left out as an empty one.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn required(name: &str) -> anyhow::Result<String> {
    variable(name).with_context(|| {
        format!("{name} is not set. This command runs in GitHub Actions; elsewhere, use `testdelta compare`")
    })
}

pub fn token() -> Option<String> {
    variable("GITHUB_TOKEN")
}

pub fn run_id() -> Option<u64> {
    variable("GITHUB_RUN_ID")?.parse().ok()
}

/// The payload of the event that started the job.
pub fn payload<T: DeserializeOwned>() -> anyhow::Result<T> {
    let path = required("GITHUB_EVENT_PATH")?;
    let bytes = std::fs::read(&path).with_context(|| format!("could not read the event in {path}"))?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .with_context(|| format!("{path} does not hold the event that GITHUB_EVENT_NAME names"))
}

pub fn add_to_summary(markdown: &str) -> anyhow::Result<()> {
    append("GITHUB_STEP_SUMMARY", &format!("{}\n", markdown.trim_end()))
}

pub fn set_outputs(outputs: &[(&str, String)]) -> anyhow::Result<()> {
    let entry = |(name, value): &(&str, String)| {
        if value.contains(['\n', '\r']) {
            let delimiter = format!("{:032x}", fastrand::u128(..));
            format!("{name}<<{delimiter}\n{value}\n{delimiter}\n")
        } else {
            format!("{name}={value}\n")
        }
    };
    append("GITHUB_OUTPUT", &outputs.iter().map(entry).collect::<String>())
}

/// Adds to the file that a variable names, if it names one.
fn append(name: &str, text: &str) -> anyhow::Result<()> {
    let Some(path) = variable(name) else { return Ok(()) };
    let file = OpenOptions::new().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("could not write {name} ({path})"))
}

fn web_url(name: &str, value: &str) -> anyhow::Result<Url> {
    let url = Url::parse(value).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.with_context(|| format!("{name} must be an http or https URL"))
}
