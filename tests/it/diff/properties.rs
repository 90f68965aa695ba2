//! What must hold of any two revisions, tried on seeded ones whose few names and bodies often collide.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{JEST, diff_of};
use crate::support::Repo;

const SEEDS: u64 = 12;
const FILES: [&str; 4] = ["a.test.js", "b.test.js", "lib/a.test.js", "lib/c.test.js"];
const WORDS: [&str; 6] = ["adds", "an order", "twice", "cancels", "the bid", "works"];
const STATEMENTS: [&str; 7] = [
    "const book = open()",
    "book.place(101)",
    "book.cancel(id)",
    "expect(book.best()).toBe(103)",
    "expect(book.size).toEqual(0)",
    "expect(() => book.fill()).toThrow('empty')",
    "",
];

#[derive(Clone)]
struct Declared {
    file: &'static str,
    suite: &'static str,
    call: &'static str,
    title: [&'static str; 2],
    body: [&'static str; 4],
}

impl Declared {
    fn new(rng: &mut Rng) -> Self {
        Self {
            file: rng.choice(FILES).unwrap(),
            suite: rng.choice(["book", "orders"]).unwrap(),
            call: rng.choice(["it", "it", "it.skip", "it.each([1, 2])"]).unwrap(),
            title: std::array::from_fn(|_| rng.choice(WORDS).unwrap()),
            body: std::array::from_fn(|_| rng.choice(STATEMENTS).unwrap()),
        }
    }

    /// Each part is replaced one time in five.
    fn edited(&self, rng: &mut Rng) -> Self {
        let (mut edited, other) = (self.clone(), Self::new(rng));
        let parts = [&mut edited.file, &mut edited.suite, &mut edited.call, &mut edited.title[1], &mut edited.body[3]];
        for (part, new) in parts.into_iter().zip([other.file, other.suite, other.call, other.title[1], other.body[3]]) {
            if rng.u8(..5) == 0 {
                *part = new;
            }
        }
        edited
    }

    fn source(&self) -> String {
        let (title, body) = (self.title.join(" "), self.body.join(";"));
        format!("describe('{}', () => {{ {}('{title}', () => {{ {body} }}) }})\n", self.suite, self.call)
    }
}

/// A repository of two commits, and their inventories.
fn revisions(seed: u64) -> (Repo, Value, Value) {
    let mut rng = Rng::with_seed(seed);
    let base: Vec<_> = (0..30).map(|_| Declared::new(&mut rng)).collect();
    let mut head: Vec<_> = base[3..].iter().map(|test| test.edited(&mut rng)).collect();
    head.extend((0..3).map(|_| Declared::new(&mut rng)));
    let repo = Repo::with(&[JEST]);
    let [base, head] = [(base, seed % 3), (head, 0)].map(|(tests, emptied)| {
        for (at, file) in FILES.into_iter().enumerate() {
            let tests = tests.iter().filter(|test| test.file == file && (emptied == 0 || at as u64 != emptied));
            repo.write(file, tests.map(Declared::source).collect::<String>());
        }
        repo.json(&["scan", "--rev", &repo.commit(&[])])
    });
    (repo, base, head)
}

fn facts(diff: &Value, is_swapped: bool) -> BTreeSet<String> {
    const OPPOSITES: [[&str; 2]; 2] = [["added", "removed"], ["newlySkipped", "reEnabled"]];
    let kind = |kind: &Value| match OPPOSITES.iter().find(|pair| is_swapped && pair.iter().any(|one| kind == one)) {
        Some([one, other]) => (if kind == one { other } else { one }).to_string(),
        None => kind.as_str().unwrap().to_owned(),
    };
    let fact = |change: &Value| {
        let mut sides = [&change["before"], &change["after"]];
        sides.rotate_left(usize::from(is_swapped));
        let kinds: BTreeSet<_> = change["kinds"].as_array().unwrap().iter().map(kind).collect();
        json!([sides.map(|side| &side["id"]), kinds, change["match"], change["matchScore"], change["changedFields"]])
            .to_string()
    };
    diff["changes"].as_array().unwrap().iter().map(fact).collect()
}

#[test]
fn a_revision_compared_with_itself_has_no_changes() {
    for (_, _, head) in (0..SEEDS).map(revisions) {
        let diff = diff_of(&head, &head);
        assert_eq!((&diff["changes"], &diff["summary"]["unchanged"]), (&json!([]), &json!(30)));
    }
}

#[test]
fn swapping_the_sides_mirrors_the_diff() {
    let mut evidence = BTreeSet::new();
    for (seed, (_, base, head)) in (0..SEEDS).map(revisions).enumerate() {
        let forward = diff_of(&base, &head);
        assert_eq!(facts(&forward, false), facts(&diff_of(&head, &base), true), "seed {seed}");
        evidence.extend(forward["changes"].as_array().unwrap().iter().map(|change| change["match"].to_string()));
    }
    assert!(["\"bodyHash\"", "\"title\"", "\"similarity\""].iter().all(|by| evidence.contains(*by)), "{evidence:?}");
}

#[test]
fn compare_has_the_changes_of_diff_on_two_scans() {
    for (seed, (repo, base, head)) in (0..SEEDS).map(revisions).enumerate() {
        let (compared, diff) = (repo.compare(), diff_of(&base, &head));
        for key in ["changes", "summary", "clones", "unknown", "warnings"] {
            assert_eq!(compared[key], diff[key], "{key} of seed {seed}");
        }
    }
}
