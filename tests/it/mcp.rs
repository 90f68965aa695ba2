//! `testdelta mcp`, driven over its standard input and output.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Repo;

const PACKAGE: (&str, &str) = ("package.json", r#"{ "devDependencies": { "vitest": "3" } }"#);
const TEST: &str = "import { pay } from './pay'\nit('pays', () => { expect(pay(3)).toBe(3) })";

struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn start(repo: &Repo) -> Self {
        let mut server = repo.command().arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, replies };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        assert_eq!(client.ask("initialize", hello)["serverInfo"]["name"], "testdelta");
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let reply: Value = serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap();
        reply.get("result").unwrap_or(&reply).clone()
    }

    fn try_call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.try_call(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].clone()
    }

    fn finish(mut self) {
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn an_agent_checks_its_own_change() {
    let repo = Repo::with(&[PACKAGE, ("pay.test.js", TEST), ("pay.js", "export const pay = (n) => n")]);
    let mut client = Client::start(&repo);
    let tools = client.ask("tools/list", json!({}));
    let names: Vec<_> = tools["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["affected", "compare", "link", "links", "log", "scan", "unlink"]);

    repo.write("pay.js", "export const pay = (n) => -n");
    assert_eq!(client.call("affected", json!({ "why": true }))["tests"][0]["name"], "pay.test.js > pays");
    repo.write("pay.test.js", TEST.replace("it(", "it.skip("));
    assert_eq!(client.call("compare", json!({ "base": "HEAD" }))["findings"][0]["rule"], "turned-off");
    assert_eq!(client.call("scan", json!({ "state": "skip" }))["count"], 1);
    assert_eq!(client.call("scan", json!({ "state": "skip", "rev": "HEAD" }))["count"], 0);
    assert_eq!(client.call("log", json!({ "name": "pay.test.js > pays" }))["events"][0]["kinds"], json!(["added"]));

    repo.write("pay.test.js", "it('settles', () => { expect(ledger.open()).toEqual([]) })");
    let link = json!({ "old": "pay.test.js > pays", "into": "pay.test.js > settles", "reason": "rewritten" });
    let id = client.call("link", link)["id"].clone();
    assert_eq!(client.call("links", json!({}))["links"][0]["id"], id);
    assert_eq!(client.call("unlink", json!({ "id": id }))["id"], id);
    client.finish();
}

#[test]
fn a_long_list_comes_in_pages_that_leave_nothing_out() {
    let tests: String = (0..600).map(|n| format!("it('case {n} {}', () => {{}})\n", "x".repeat(n))).collect();
    let repo = Repo::with(&[PACKAGE, ("many.test.js", &tests)]);
    let (mut client, mut lines, mut offset) = (Client::start(&repo), vec![], json!(0));
    while !offset.is_null() {
        let page = client.call("scan", json!({ "offset": offset }));
        assert!(page.to_string().len() < 30_000 && page["count"] == 600);
        lines.extend(page["tests"].as_array().unwrap().iter().map(|test| test["line"].as_u64().unwrap()));
        offset = page["nextOffset"].clone();
    }
    assert_eq!(lines, Vec::from_iter(1..=600));
    client.finish();
}

#[test]
fn a_bad_call_is_explained_and_the_session_goes_on() {
    let repo = Repo::with(&[PACKAGE, ("pay.test.js", TEST)]);
    let mut client = Client::start(&repo);
    for (tool, arguments, advice) in [
        ("compare", json!({ "base": "nowhere" }), "unknown revision `nowhere`"),
        ("compare", json!({ "bsae": "HEAD" }), "unknown field `bsae`"),
        ("scan", json!({ "state": "skipped" }), "Did you mean `skip`?"),
    ] {
        let answer = client.try_call(tool, arguments).to_string();
        assert!(answer.contains(advice), "{answer}");
    }
    assert_eq!(client.call("scan", json!({ "path": "pay.*" }))["count"], 1);
    client.finish();
}
