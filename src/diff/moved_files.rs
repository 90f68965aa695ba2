//! Finds the files that went away whole and came back under another path.

use rustc_hash::FxHashMap;

use super::matcher::{At, Couple, Entry, Group, Matcher, favourites};
use crate::model::Listed;
use crate::paths;

/// How many of a path's last parts may tell apart files with the same tests.
const PATH_PARTS: usize = 4;
/// So many names in common are no chance, whatever the bodies.
const CONVINCING_NAMES: usize = 3;
const LIKE_BODY: f32 = 0.5;

/// Gives the tests of each moved file their old home, and says whether there was any.
pub fn rehome<T: Listed>(matcher: &mut Matcher<'_, T>) -> bool {
    let mut sizes = FxHashMap::<usize, [usize; 2]>::default();
    for entry in matcher.entries.iter().filter(|entry| entry.uncollected.is_none()) {
        sizes.entry(entry.home).or_default()[entry.side] += 1;
    }
    let mut homeless = matcher.open();
    homeless.retain(|at| sizes[&matcher.entries[*at].home].contains(&0));
    if !matcher.can_pair(&homeless) {
        return false;
    }

    let mut members = FxHashMap::<usize, Vec<At>>::default();
    homeless.iter().for_each(|at| members.entry(matcher.entries[*at].home).or_default().push(*at));
    let mut old_homes = FxHashMap::default();
    for favourite in favourites(&votes(matcher, &homeless)) {
        let [old, new] = favourite.couple;
        if is_one_file(matcher, &[&members[&old][..], &members[&new]].concat()) {
            old_homes.insert(new, old);
        }
    }
    for entry in &mut matcher.entries {
        entry.home = old_homes.get(&entry.home).copied().unwrap_or(entry.home);
    }
    !old_homes.is_empty()
}

/// For pairs of homes, how much the two have in common that no other has.
fn votes<T: Listed>(matcher: &Matcher<'_, T>, homeless: &[At]) -> Vec<(Couple, f32)> {
    let mut groups = matcher.groups(homeless, |entry| Some((title(entry), entry.test.body_hash())));
    for parts in 0..=PATH_PARTS {
        groups.extend(matcher.groups(homeless, |entry| Some((title(entry), last_parts(entry.test.home(), parts)))));
    }
    let only_home = |tests: &Vec<At>| {
        let home = matcher.entries[tests[0]].home;
        tests.iter().all(|at| matcher.entries[*at].home == home).then_some(home)
    };
    let mut votes = FxHashMap::<Couple, f32>::default();
    for couple in groups.iter().filter_map(|[old, new]: &Group| Some([only_home(old)?, only_home(new)?])) {
        *votes.entry(couple).or_default() += 1.0;
    }
    votes.into_iter().collect()
}

/// Whether at least half of these tests of two files have a namesake in the other, and not by chance.
fn is_one_file<T: Listed>(matcher: &Matcher<'_, T>, tests: &[At]) -> bool {
    let namesakes = matcher.groups(tests, |entry| Some(title(entry)));
    let shared: usize = namesakes.iter().map(|[old, new]| old.len().min(new.len())).sum();
    let is_alike = |[old, new]: &Group| {
        let couple = [old[0], new[0]];
        let [old, new] = couple.map(|at| matcher.test(at));
        if old.has_trivial_body() || new.has_trivial_body() {
            return paths::file_name(old.home()) == paths::file_name(new.home()) || 2 * shared == tests.len();
        }
        let likeness = matcher.body_likeness(couple);
        old.body_hash() == new.body_hash() || likeness.is_some_and(|likeness| likeness >= LIKE_BODY)
    };
    4 * shared >= tests.len() && (shared >= CONVINCING_NAMES || namesakes.iter().any(is_alike))
}

fn title<'a, T: Listed>(entry: &Entry<'a, T>) -> (&'a [String], &'a str) {
    (entry.test.suites(), entry.test.title())
}

/// The last `count` parts of a path, without extensions: `cart.test.js` may come back as `cart.spec.ts`.
fn last_parts(path: &str, count: usize) -> &str {
    let Some(skipped) = count.checked_sub(1) else { return "" };
    let start = path.rmatch_indices('/').nth(skipped).map_or(0, |(slash, _)| slash + 1);
    let name = paths::file_name(path);
    &path[start..path.len() - name.len() + name.find('.').unwrap_or(name.len())]
}
