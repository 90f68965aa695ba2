//! The check against GitHub's description can fail.

use serde_json::{Value, json};

use crate::openapi::Description;

#[test]
fn what_departs_from_the_description_is_refused() {
    let path = std::env::var_os("GITHUB_OPENAPI").expect("GITHUB_OPENAPI names the description; run .ci/action");
    let description = Description::read(path.as_ref());
    let check = |line: &str, body: Value, status, reply: Value| {
        let (method, route) = line.split_once(' ').unwrap();
        let url: url::Url = format!("http://localhost/repos/acme/shop/{route}").parse().unwrap();
        let body = if body.is_null() { vec![] } else { body.to_string().into_bytes() };
        let request = wiremock::Request { url, method: method.parse().unwrap(), headers: Default::default(), body };
        description.check(&request, request.url.path(), status, &reply)
    };
    let text = || json!({ "body": "text" });

    let whole = check("PATCH issues/comments/1", text(), 200, text()).unwrap();
    assert!(whole["body"] == "text" && whole["html_url"].is_string());
    let faults = [
        (check("POST issues/comments/1", text(), 200, text()), "no such operation"),
        (check("PATCH issues/comments/1", json!({ "text": "" }), 200, text()), "\"body\" is a required property"),
        (check("PATCH issues/comments/1", text(), 201, text()), "no such reply"),
        (check("PATCH issues/comments/1", text(), 200, json!({ "author": null })), "no such field"),
        (check("PATCH issues/comments/1", text(), 200, json!({ "id": "1" })), "at /id"),
        (check("GET pulls?branch=a", Value::Null, 200, json!([])), "no such parameter"),
        (check("GET pulls?state=opened", Value::Null, 200, json!([])), "is not one of"),
    ];
    for (result, expected) in faults {
        assert!(result.as_ref().is_err_and(|fault| fault.contains(expected)), "{expected}: {result:?}");
    }
}
