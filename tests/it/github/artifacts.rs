//! An artifact is whatever a stranger made it.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use super::assert_has;
use super::fake::{BOT, Fault, zip};
use super::world::*;

/// Runs `comment` over a clean result that an earlier commit left, which must not stand.
fn over_a_clean_result(world: &World) -> Ran {
    world.github.state().comments.clear();
    world.github.state().add_comment(NUMBER, Some(BOT), &format!("{MARKER}\nTests: no changes"));
    let ran = world.comment(&[]);
    assert_has(&world.body(), "out of date");
    assert!(!world.body().contains("no changes"));
    ran
}

#[test]
fn a_run_without_a_report_marks_the_comment_out_of_date_but_creates_none() {
    let world = World::fork(SKIPPED);
    world.fail("GET actions/artifacts", Fault::Refuse(410, "Artifact has expired".into(), vec![]));
    over_a_clean_result(&world).exits(0).says("no artifact");
    world.github.state().artifacts[0].expired = true;
    over_a_clean_result(&world).exits(0).says("no artifact");
    world.github.state().artifacts.clear();
    over_a_clean_result(&world).exits(0).says("no artifact");

    world.github.state().comments.clear();
    world.comment(&["--comment", "always"]).exits(0);
    assert_eq!(world.bodies(), [""; 0]);
}

#[test]
fn an_unusable_artifact_is_refused_with_its_cause() {
    let world = World::fork(SKIPPED);
    let report = world.read("report.json");
    let with = |key: &str, value| {
        let mut report = world.report();
        report[key] = value;
        zip(&[("report.json", report.to_string().as_bytes())])
    };
    let names: Vec<_> = (0..20).map(|n| n.to_string()).chain(["report.json".into()]).collect();
    let cases = [
        (vec![b' '; 9 << 20], "limit of 8 MiB"),
        (zip(&[("report.json", &vec![b' '; 17 << 20])]), "limit of 16 MiB"),
        (zip(&names.iter().map(|name| (name.as_str(), report.as_bytes())).collect::<Vec<_>>()), "16 entries"),
        (zip(&[("../report.json", report.as_bytes())]), "no readable report.json"),
        (zip(&[("report.json", report.as_bytes())])[..60].to_vec(), "Zip"),
        (zip(&[("report.json", "[".repeat(100_000).as_bytes())]), "schema/report-v1.json"),
        (with("schemaVersion", json!(2)), "/schemaVersion"),
        (with("findings", json!("\n::error::[click](https://example.com)")), "/findings"),
    ];
    for (bytes, cause) in cases {
        world.github.state().upload("testdelta-report", bytes);
        assert_eq!(over_a_clean_result(&world).exits(2).says(cause).commands(), [""; 0]);
    }
    world.upload(&world.report());
    world.github.state().artifacts.last_mut().unwrap().digest = format!("sha256:{}", "0".repeat(64));
    over_a_clean_result(&world).exits(2).says("digest");
}

#[test]
fn the_newest_artifact_of_the_key_s_name_is_read_zipped_or_not() {
    let world = World::fork(SKIPPED);
    world.github.state().upload("testdelta-report-web", b"of an earlier attempt".to_vec());
    world.github.state().upload("testdelta-report-web", world.read("report.json").into_bytes());
    world.github.state().upload("testdelta-report", b"of another job".to_vec());
    world.comment(&["--key", "web"]).exits(0);
    assert_has(&world.body(), "<!-- testdelta:web -->\n**Tests: 1 needs a look**");
}

#[test]
fn a_forged_report_adds_no_link_mention_or_html() {
    const FORGED: &str = "@everyone [a](https://example.com) <img src=x> | `\n# www.example.com";
    let world = World::fork(SKIPPED);
    let mut report = world.report();
    report["markdown"] = json!(FORGED);
    report["acceptedBy"] = json!(FORGED);
    report["head"] = json!({ "commit": "1".repeat(40), "label": [{ "text": FORGED }] });
    report["caveats"] = json!([[{ "text": FORGED }]]);
    report["findings"][0]["name"] = json!(FORGED);
    report["findings"][0]["message"] = json!([{ "text": FORGED }, { "code": FORGED }]);
    report["findings"][0]["location"]["file"] = json!(format!("../../../{FORGED})"));
    world.upload(&report);
    world.comment(&[]).exits(0);

    let ours = format!("{}/acme/shop/blob/{}/", world.github.server_url, world.head);
    let mut links = 0;
    for event in Parser::new_ext(&world.body(), Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => {
                assert!(dest_url.starts_with(&ours) && !dest_url.contains("/../"), "{dest_url}");
                links += 1;
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                assert!(["@", "example", "img"].iter().all(|part| !text.contains(part)), "{text}");
            }
            _ => {}
        }
    }
    assert!(links > 0);
}

#[test]
fn the_report_of_each_release_is_posted_whole() {
    for file in crate::released::stored("report.json") {
        let (world, mut report) = (World::fork(SKIPPED), crate::released::json(&file));
        report["head"]["commit"] = world.head.clone().into();
        world.upload(&report);
        world.comment(&[]).exits(0);
        ["2 need a look", "Was `adds`", "`toBeDefined()`", "2 edited"]
            .iter()
            .for_each(|part| assert_has(&world.body(), part));
    }
}
