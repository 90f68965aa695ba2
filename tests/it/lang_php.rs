//! PHP, beyond what the cases in `fixtures/languages` can say.

use crate::support::{Repo, names, stdout};

fn class(members: &str) -> String {
    format!("<?php\nclass CartTest extends \\PHPUnit\\Framework\\TestCase\n{{\n{members}\n}}\n")
}

#[test]
fn cases_are_named_as_phpunit_names_them() {
    let source = class(
        "/** @dataProvider carts */ public function testTotal($prices) {}
        public static function carts() { return [[[1]], 'empty' => [[]]]; }",
    );
    let scan = Repo::with(&[("CartTest.php", &source)]).json(&["scan", "--expand-cases"]);
    let titles = ["testTotal with data set #0", "testTotal with data set \"empty\""];
    assert_eq!(names(&scan), titles.map(|title| format!("CartTest.php > CartTest > {title}")));
}

#[test]
fn the_version_of_phpunit_decides_which_marks_are_read() {
    let source =
        class("/** @test */ function annotated() {} #[\\PHPUnit\\Framework\\Attributes\\Test] function marked() {}");
    let both = ["annotated", "marked"];
    for (versions, titles) in [("^9.6", &both[..1]), ("^9.6 || ^12", &both[..]), ("^12.1", &both[1..])] {
        let manifest = format!(r#"{{ "require-dev": {{ "phpunit/phpunit": "{versions}" }} }}"#);
        let scan = Repo::with(&[("composer.json", &manifest), ("CartTest.php", &source)]).json(&["scan"]);
        let wanted: Vec<_> = titles.iter().map(|title| format!("CartTest.php > CartTest > {title}")).collect();
        assert_eq!(names(&scan), wanted, "{versions}");
    }
}

#[test]
fn helpers_that_double_at_each_level_and_cycles_end() {
    let level = |n: u32| format!("function a{n}($x) {{ $this->a{0}($x); $this->a{0}($x . $x); }}\n", n + 1);
    let last = "function a14($x) { if ($x) { $this->markTestSkipped(); } $this->a0($x); }";
    let test = "/** @dataProvider rows */ function testTotal($x) { $this->a0($x); }
        static function rows() { yield from self::rows(); yield from self::rows(); }";
    let source = class(&((0..14).map(level).collect::<String>() + last + test));
    let cycle = "<?php class LoopTest extends Other {} class Other extends LoopTest {}";
    let scan = Repo::with(&[("CartTest.php", &source), ("LoopTest.php", cycle)]).json(&["scan"]);
    assert_eq!(names(&scan), ["CartTest.php > CartTest > testTotal"]);
    assert_eq!(scan["tests"][0]["isConditional"], true);
}

#[test]
fn a_broken_configuration_falls_back_to_the_default_suffix() {
    let source = class("function testTotal() {}");
    let scan = Repo::with(&[("phpunit.xml", "<phpunit><testsuites>"), ("CartTest.php", &source)]).json(&["scan"]);
    assert_eq!(names(&scan), ["CartTest.php > CartTest > testTotal"]);
    assert_eq!(scan["diagnostics"][0]["code"], "unknown-config");
}

#[test]
fn phpunit_is_given_its_configuration_and_the_affected_classes() {
    let config = "<phpunit><testsuite name='all'><directory>.</directory></testsuite></phpunit>";
    let repo = Repo::with(&[("app/phpunit.xml", config), ("app/CartTest.php", &class("function testTotal() {}"))]);
    repo.commit(&[("app/Cart.php", "<?php class Cart {}")]);
    let printed = stdout(&repo.run(&["affected", "--base", "HEAD~1", "--head", "HEAD", "--format", "args"]));
    assert!(printed.contains("./app/phpunit.xml") && printed.contains(r"/\b(?:CartTest)::/"), "{printed}");
}
