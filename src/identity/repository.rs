//! One name for a repository, however its address is spelled.

use crate::snapshot::Repository;

/// Variables whose value is taken for the key even when it is no address.
const OVERRIDES: [&str; 2] = ["TESTDELTA_REPOSITORY", "TIDEN_REPOSITORY"];
/// The variables of CI services, each list making up one address.
const CI_VARIABLES: [&[&str]; 4] = [
    &["GITHUB_SERVER_URL", "GITHUB_REPOSITORY"],
    &["CI_SERVER_URL", "CI_PROJECT_PATH"],
    &["BITBUCKET_GIT_HTTP_ORIGIN"],
    &["BUILD_REPOSITORY_URI"],
];
/// Hosts that only serve another host's repositories over SSH.
const SSH_HOSTS: [(&str, &str); 3] =
    [("ssh.github.com", "github.com"), ("altssh.gitlab.com", "gitlab.com"), ("altssh.bitbucket.org", "bitbucket.org")];
const AZURE: &str = "dev.azure.com";

/// Like `github.com/acme/shop`: from the environment, or else the `origin` remote.
pub fn repository_key(repository: Option<&Repository>) -> Option<String> {
    let variable = |name: &&str| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let stated = || OVERRIDES.iter().filter_map(variable).find_map(|value| key_of(&value));
    let address = |names: &&[&str]| Some(names.iter().map(variable).collect::<Option<Vec<_>>>()?.join("/"));
    let origin = || {
        let url =
            |git: &git2::Repository| Ok(String::from_utf8_lossy(git.find_remote("origin")?.url_bytes()).into_owned());
        repository?.with(url).ok()
    };
    stated()
        .or_else(|| CI_VARIABLES.iter().filter_map(address).find_map(|url| key_of_remote(&url)))
        .or_else(|| key_of_remote(&origin()?))
}

/// `None` for a path on this machine, which names nothing for anyone else.
fn key_of_remote(url: &str) -> Option<String> {
    // git's own test: a colon before any slash. One letter before it is a Windows drive.
    let (start, _) = url.split_once(':')?;
    let is_remote = start.len() > 1 && !start.contains(['/', '\\']) && !start.eq_ignore_ascii_case("file");
    key_of(url).filter(|key| is_remote && key.contains('/'))
}

fn key_of(url: &str) -> Option<String> {
    let (has_scheme, rest) = url.trim().split_once("://").map_or((false, url.trim()), |(_, rest)| (true, rest));
    // A password that was never escaped may hold any character, so all up to the last `@` goes.
    let rest = rest.rsplit('@').next()?.split(['?', '#']).next()?;
    let rest = percent_encoding::percent_decode_str(rest).decode_utf8_lossy().to_lowercase();
    let host_end =
        if rest.starts_with('[') { rest.find(']')? + 1 } else { rest.find([':', '/']).unwrap_or(rest.len()) };
    let (host, path) = rest.split_at(host_end);
    let path = match path.strip_prefix(':') {
        Some(port) if has_scheme => port.trim_start_matches(|c: char| c.is_ascii_digit()),
        other => other.unwrap_or(path),
    };
    let path = path.trim_end_matches('/');
    let parts = path.strip_suffix(".git").unwrap_or(path).split('/').filter(|part| !matches!(*part, "" | "~"));
    let key = canonical(host.strip_prefix("www.").unwrap_or(host), &parts.collect::<Vec<_>>()).join("/");
    (!key.is_empty()).then_some(key)
}

/// The host and path under which a service's several addresses of one repository agree.
fn canonical<'u>(host: &'u str, path: &[&'u str]) -> Vec<&'u str> {
    let organisation = host.strip_suffix(".visualstudio.com");
    match (host, organisation, path) {
        ("ssh.dev.azure.com" | "vs-ssh.visualstudio.com", _, ["v3", rest @ ..]) => [&[AZURE], rest].concat(),
        (_, Some(organisation), ["defaultcollection", rest @ ..] | rest) => {
            canonical(AZURE, &[&[organisation], rest].concat())
        }
        // A repository that is named after its project may leave the project out.
        (AZURE, _, [organisation, "_git", name]) => vec![AZURE, organisation, name, name],
        (_, _, [project @ .., "_git", name]) => [&[host], project, &[name]].concat(),
        // Bitbucket Data Center, over HTTP.
        (_, _, ["scm", project, name]) => vec![host, project, name],
        _ => [&[SSH_HOSTS.iter().find(|(ssh, _)| *ssh == host).map_or(host, |(_, main)| main)], path].concat(),
    }
}
