//! What the cases in `fixtures/languages` cannot say of Python: flags, reasons and limits.

use crate::support::{Repo, names, stdout};

fn project(tests: &str) -> Repo {
    Repo::with(&[("pytest.ini", "[pytest]\n"), ("test_shop.py", tests)])
}

#[test]
fn cases_expand_to_pytests_ids() {
    let repo = project(
        r#"
import pytest
@pytest.mark.parametrize("outer", ["é", None])
@pytest.mark.parametrize("a, b", [(1.50, [1]), pytest.param(0, 0, id="zero", marks=pytest.mark.skip)])
def test_stacked(outer, a, b): ...
@pytest.mark.parametrize("a", ["x", "x", 1, 1, int])
def test_alike(a): ...
@pytest.mark.parametrize("a", [1, 2], ids=["one", "two"])
def test_named(a): ...
@pytest.mark.parametrize("a", load())
def test_computed(a): ...
"#,
    );
    let answer = repo.json(&["scan", "--expand-cases"]);
    let tests = answer["tests"].as_array().unwrap().iter();
    let tests: Vec<_> =
        tests.map(|test| format!("{} {}", test["title"].as_str().unwrap(), test["state"].as_str().unwrap())).collect();
    assert_eq!(
        tests,
        [
            r"test_stacked[1.5-b0-\xe9] active",
            "test_stacked[1.5-b0-None] active",
            r"test_stacked[zero-\xe9] skip",
            "test_stacked[zero-None] skip",
            "test_alike[x0] active",
            "test_alike[x1] active",
            "test_alike[1_0] active",
            "test_alike[1_1] active",
            "test_alike[int] active",
            "test_named[one] active",
            "test_named[two] active",
            "test_computed active",
        ]
    );
}

#[test]
fn explains_a_file_by_the_line_that_excludes_it() {
    let config = "\u{feff}[tox]\r\n\r\n[pytest]\r\n\r\nnorecursedirs =\r\n  old\r\n";
    let repo = Repo::with(&[("tox.ini", config), ("old/test_shop.py", "def test_adds(): ...\n")]);
    let explanation = stdout(&repo.run(&["scan", "--explain", "old/test_shop.py"]));
    assert!(explanation.contains("`norecursedirs`") && explanation.contains("tox.ini:5"), "{explanation}");
}

#[test]
fn affected_prints_the_files_that_pytest_takes() {
    let test = "import shop\ndef test_adds(): ...\ndef test_sums(): ...\n";
    let repo =
        Repo::with(&[("pytest.ini", ""), ("shop.py", ""), ("test_a.py", test), ("test_b.py", "def test_x(): ...")]);
    repo.commit(&[("shop.py", "RATE = 2")]);
    assert_eq!(stdout(&repo.run(&["affected", "--base", "HEAD~1", "--format", "args"])).trim(), "test_a.py");
}

#[test]
fn cycles_and_doubling_end() {
    let level = |n: u32| {
        format!("def h{0}():\n    h{n}()\n    h{n}()\nclass C{0}(C{n}, D{n}): ...\nclass D{0}(C{n}): ...\n", n + 1)
    };
    let repo = project(&format!(
        "from test_other import *\nfrom test_other import Loop\ndef h0(): h40()\nclass C0:\n    def test_base(self): h40()\nclass D0: ...\n{}\
         class TestAll(C40, Loop): ...\n",
        (0..40).map(level).collect::<String>()
    ));
    repo.commit(&[("test_other.py", "from test_shop import TestAll as Base, Loop as Alias\nclass Loop(Alias): ...\n")]);
    assert!(names(&repo.json(&["scan"])).contains(&"test_shop.py > TestAll > test_base".to_owned()));
}

#[test]
fn no_cut_of_a_file_crashes_the_scan() {
    let text = "import pytest\n@pytest.mark.parametrize('é', [pytest.param(f'{a!r:>{w}}é', marks=m), *rb'\\'',])\n\
                class TestA[T = int](B):\n    async def test_é(self, é=1):\n        with x as (y, z): assert é, \"\"\"\\\né\"\"\"\n";
    let repo = Repo::plain_folder();
    text.char_indices().for_each(|(at, _)| repo.write(&format!("test_{at}.py"), &text[..at]));
    repo.write("test_whole.py", text);
    assert!(names(&repo.json(&["scan", "--expand-cases"])).contains(&"test_whole.py > TestA > test_é".to_owned()));
}
