use super::*;

const POLICY: &str = ".testdelta/config.toml";

fn under(policy: &str) -> Repo {
    Repo::with(&[PACKAGE, (FILE, TESTS), ("legacy/old.test.js", TESTS), (POLICY, policy)])
}

#[test]
fn the_last_override_that_covers_a_path_sets_its_level() {
    let policy = "[rules]\nturned-off = 'error'\n
[[overrides]]\npaths = ['legacy']\nrules = { turned-off = 'off' }\n
[[overrides]]\npaths = ['**/old.*']\nrules = { turned-off = 'note' }\n";
    for text in [policy.to_owned(), format!("\u{feff}{}", policy.replace('\n', "\r\n"))] {
        let repo = under(&text);
        repo.write(FILE, marked("skip"));
        repo.write("legacy/old.test.js", marked("skip"));
        assert_eq!(findings(&repo, &[]), ["error turned-off", "note turned-off"]);
    }
}

#[test]
fn ignored_paths_hold_no_tests() {
    let repo = under("ignore = ['legacy/']");
    repo.write("legacy/old.test.js", marked("only"));
    assert_eq!(findings(&repo, &[]), [""; 0]);
}

#[test]
fn a_skip_with_an_accepted_reason_is_a_note() {
    let repo = under(r"accepted-skip-reason = '/issues/\d+'");
    let with_comment = |comment: &str| marked("skip").replace("  it.skip", &format!("  // {comment}\n  it.skip"));
    repo.write(FILE, with_comment("see https://example.com/issues/7"));
    assert_eq!(findings(&repo, &[]), ["note turned-off"]);
    repo.write(FILE, with_comment("flaky"));
    assert_eq!(findings(&repo, &[]), ["warning turned-off"]);
    assert_eq!(repo.json(&[])["findings"][0]["message"], "Turned off. Reason: `flaky`");
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_likely_word() {
    for (policy, advice) in [
        ("\nignores = []", "config.toml:2: unknown key `ignores`. Did you mean `ignore`?"),
        ("[rules]\nturned_off = 'note'", "config.toml:2: unknown rule `turned_off`. Did you mean `turned-off`?"),
        ("[rules]\nremoved = 'warn'", "Did you mean `warning`?"),
        ("[[overrides]]\npath = ['a']", "Did you mean `paths`?"),
        ("accepted-skip-reason = '('", "not a regular expression"),
    ] {
        assert_refused(&under(policy), &[], advice);
    }
}

#[test]
fn breaking_the_policy_is_a_finding_and_repairing_it_is_not_blocked() {
    let repo = under("[rules]\npolicy-changed = 'off'");
    repo.commit(&[(POLICY, "[rules")]);
    assert_eq!(findings(&repo, &["--base", "HEAD~1"]), ["error policy-changed"]);
    repo.write(POLICY, "[rules]");
    assert_eq!(findings(&repo, &[]), ["warning policy-changed"]);
    assert!(printed(&repo, &[]).contains("the defaults were used"));
}
