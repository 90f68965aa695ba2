//! Seeded damage to every case's files, sources and configs alike: a comparison still finishes.
//! `MUTATION_ROUNDS=500 cargo test --release --test it mutated` searches for longer.

use crate::cases::Case;
use crate::support::{Repo, stderr};

/// Drops, repeats or moves a few tokens, or cuts the text short.
fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    let mut tokens: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for _ in 0..random.usize(0..4) {
        if tokens.is_empty() {
            break;
        }
        let (at, other) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        match random.u8(0..9) {
            0..=2 => drop(tokens.drain(at..(at + random.usize(1..4)).min(tokens.len()))),
            3..=4 => tokens.insert(at, tokens[other]),
            5..=6 => tokens[at] = tokens[other],
            7 => tokens.insert(at, "é"),
            _ => tokens.truncate(at),
        }
    }
    tokens.concat()
}

#[test]
fn damaged_files_never_stop_a_comparison() {
    let cases: Vec<_> = ["discover", "languages", "review", "affected"]
        .into_iter()
        .flat_map(|area| Case::all(area).into_values())
        .collect();
    let repo = Repo::new();
    let write = |change: &mut dyn FnMut(&str) -> String| {
        for (folder, case) in cases.iter().enumerate() {
            case.files().for_each(|(path, text)| repo.write(&format!("{folder}/{path}"), change(text)));
        }
    };
    write(&mut str::to_owned);
    repo.commit(&[]);
    for seed in 0..std::env::var("MUTATION_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        write(&mut |text| mutated(text, &mut random));
        let output = repo.run(&["compare", "--base", "HEAD", "--fail-on", "never"]);
        assert_eq!(output.status.code(), Some(0), "seed {seed}: {}", stderr(&output));
    }
}
