use serde_json::Value;

use super::{CANCELS, file};
use crate::diff::{JEST, changes, diff_of};
use crate::support::Repo;

fn key(repo: &Repo, variables: &[(&str, &str)]) -> Value {
    let output = repo.command().args(["scan", "--format", "json"]).envs(variables.iter().copied()).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["repository"].take()
}

fn key_of_origin(repo: &Repo, url: &str) -> Value {
    repo.git(&["config", "remote.origin.url", url]);
    key(repo, &[])
}

#[test]
fn every_spelling_of_a_remote_gives_one_key_without_credentials() {
    let spellings = [
        (
            "github.com/acme/shop",
            "https://github.com/acme/shop https://www.GitHub.com/Acme/Shop.git/ git@github.com:acme/shop.git",
        ),
        (
            "github.com/acme/shop",
            "ssh://git@ssh.github.com:443/acme/shop.git git://github.com/acme/shop github.com:/acme/shop",
        ),
        (
            "github.com/acme/shop",
            "https://bot:s3cret@github.com/acme/shop https://bot:a/b@c#d@github.com/acme/shop?token=s3cret",
        ),
        ("git.example.com/a/b/c", "ssh://git@git.example.com:2222/a/b/c.git http://git.example.com:8080/a/b/c"),
        ("git.example.com/42/c", "git@git.example.com:42/c.git https://git.example.com/scm/42/c.git"),
        ("[::1]/a/b", "ssh://git@[::1]:22/a/b.git"),
        (
            "dev.azure.com/acme/web shop/cart",
            "https://acme@dev.azure.com/acme/Web%20Shop/_git/cart git@ssh.dev.azure.com:v3/acme/Web%20Shop/cart",
        ),
        (
            "dev.azure.com/acme/cart/cart",
            "https://acme.visualstudio.com/DefaultCollection/_git/cart https://acme.visualstudio.com/cart/_git/cart",
        ),
    ];
    let repo = Repo::new();
    for (expected, urls) in spellings {
        urls.split(' ').for_each(|url| assert_eq!(key_of_origin(&repo, url), expected, "{url}"));
    }
}

#[test]
fn a_path_on_this_machine_is_no_key() {
    let repo = Repo::new();
    assert_eq!(key(&repo, &[]), Value::Null);
    for url in ["/srv/git/shop.git", "../shop", "file:///srv/shop", r"C:\git\shop"] {
        assert_eq!(key_of_origin(&repo, url), Value::Null, "{url}");
    }
}

#[test]
fn variables_come_before_the_remote_in_their_order() {
    let sources: [(&[(&str, &str)], &str); 7] = [
        (&[("TESTDELTA_REPOSITORY", "Shop")], "shop"),
        (&[("TIDEN_REPOSITORY", "https://bot:s3cret@example.com/tiden/shop.git")], "example.com/tiden/shop"),
        (&[("GITHUB_SERVER_URL", "https://github.com"), ("GITHUB_REPOSITORY", "acme/shop")], "github.com/acme/shop"),
        (&[("CI_SERVER_URL", "https://gitlab.com/"), ("CI_PROJECT_PATH", "acme/shop")], "gitlab.com/acme/shop"),
        (&[("BITBUCKET_GIT_HTTP_ORIGIN", "http://bitbucket.org/acme/shop")], "bitbucket.org/acme/shop"),
        (&[("BUILD_REPOSITORY_URI", "https://acme@dev.azure.com/acme/web/_git/shop")], "dev.azure.com/acme/web/shop"),
        (&[], "example.com/origin/shop"),
    ];
    let repo = Repo::new();
    repo.git(&["remote", "add", "origin", "git@example.com:origin/shop.git"]);
    for (first, (_, expected)) in sources.iter().enumerate() {
        let variables: Vec<_> = sources[first..].iter().flat_map(|(variables, _)| variables.iter().copied()).collect();
        assert_eq!(key(&repo, &variables), *expected);
    }
    let incomplete = [("TESTDELTA_REPOSITORY", ""), ("GITHUB_REPOSITORY", "acme/shop")];
    assert_eq!(key(&repo, &incomplete), "example.com/origin/shop");
}

#[test]
fn equal_names_in_two_repositories_are_two_tests() {
    let repo = Repo::with(&[JEST, ("a.test.js", &file(&[("cancels", CANCELS)]))]);
    let [shop, same, other] =
        ["git@example.com:acme/shop.git", "https://example.com/acme/shop", "git@example.com:acme/bank"].map(|url| {
            repo.git(&["config", "remote.origin.url", url]);
            repo.json(&["scan"])
        });
    assert_eq!(diff_of(&shop, &same)["summary"]["unchanged"], 1);
    assert_eq!(changes(&diff_of(&shop, &other)), ["a.test.js > cancels => -", "- => a.test.js > cancels"]);
}
