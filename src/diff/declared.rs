//! Pairs the tests that their authors say are one: by an explicit id, or by a link.

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Profiles, percent};
use super::matcher::{At, Couple, Group, Matcher, only_couple};
use super::names;
use crate::model::{Declared, Link, Listed, Match, MatchedBy};

/// Below this likeness, nothing but the author's word says that two tests are one.
const ALIKE: f32 = 0.4;

/// `links` are the base's and the head's.
pub fn pair<T: Listed>(matcher: &mut Matcher<'_, T>, links: [&[Link]; 2]) {
    pair_by_ids(matcher);
    if links.iter().any(|links| !links.is_empty()) {
        pair_by_links(matcher, links);
    }
    weigh(matcher);
}

fn pair_by_ids<T: Listed>(matcher: &mut Matcher<'_, T>) {
    let ids_of = |at: At| matcher.test(at).explicit_ids().iter().map(move |id| (id, at));
    let mut couples: Vec<_> =
        matcher.grouped(matcher.open().into_iter().flat_map(ids_of)).iter().filter_map(only_couple).collect();
    couples.sort_unstable();
    couples.dedup();
    // A test whose ids went to two others was split, and neither is more its heir.
    let mut claims = FxHashMap::<At, usize>::default();
    couples.as_flattened().iter().for_each(|at| *claims.entry(*at).or_default() += 1);
    for couple in couples.into_iter().filter(|couple| couple.iter().all(|at| claims[at] == 1)) {
        let [old, new] = couple.map(|at| matcher.test(at).explicit_ids());
        let unproven = old.iter().find(|id| new.contains(id)).cloned().map(Declared::ExplicitId);
        matcher.pair(couple, Match { unproven, ..MatchedBy::ExplicitId.into() });
    }
}

fn pair_by_links<T: Listed>(matcher: &mut Matcher<'_, T>, links: [&[Link]; 2]) {
    let all = || links.into_iter().flatten();
    let mut named: FxHashMap<&str, Group> =
        all().flat_map(|link| [&link.from, &link.into]).map(|name| (name.as_str(), Group::default())).collect();
    for (at, entry) in matcher.entries.iter().enumerate().filter(|(_, entry)| entry.uncollected.is_none()) {
        for name in [entry.test.name(), entry.test.id().to_string()] {
            named.get_mut(name.as_str()).into_iter().for_each(|group| group[entry.side].push(at));
        }
    }

    // The head may link again what the base had unlinked.
    let latest: FxHashMap<_, _> = all().map(|link| (link.ends(), link)).collect();
    for (ends, _) in latest.iter().filter(|(_, link)| link.is_unlinked) {
        for [old, new] in [*ends, [ends[1], ends[0]]] {
            let couples: Vec<_> = matcher.couples(&[named[old][0].clone(), named[new][1].clone()]).collect();
            matcher.barred.extend(couples);
        }
    }
    // A link leads from the older side to the newer, which is the base when a change is reverted.
    for (older, newer) in [(0, 1), (1, 0)] {
        let known: FxHashSet<_> = links[older].iter().filter(|link| !link.is_unlinked).map(Link::ends).collect();
        let in_force = || links[newer].iter().filter(|link| !link.is_unlinked && !latest[&link.ends()].is_unlinked);
        let onward = Onward { named: &named, older, known, next: in_force().map(|link| (&*link.from, link)).collect() };
        for link in in_force() {
            if let Some((mut couple, unproven)) = onward.follow(link) {
                couple.rotate_left(older);
                matcher.pair(couple, Match { unproven, ..MatchedBy::Link.into() });
            }
        }
    }
}

/// The links of the newer side, to be followed from a name that only the older side may have.
struct Onward<'l> {
    named: &'l FxHashMap<&'l str, Group>,
    older: usize,
    /// The links that the older side has too.
    known: FxHashSet<[&'l str; 2]>,
    next: FxHashMap<&'l str, &'l Link>,
}

impl Onward<'_> {
    /// The older and the newer test that a chain of links joins, with the word that this change gives for it.
    fn follow(&self, first: &Link) -> Option<(Couple, Option<Declared>)> {
        let [old] = self.named[first.from.as_str()][self.older][..] else { return None };
        let is_new = |link: &Link| !self.known.contains(&link.ends());
        let chain = std::iter::successors(Some(first), |link| self.next.get(link.into.as_str()).copied());
        let mut word = None;
        for link in chain.take(self.next.len()) {
            word = word.or(is_new(link).then_some(link));
            let group = &self.named[link.into.as_str()];
            // A name that was already taken stays with its test, unless this change links that one away too.
            let is_vacated = || word.is_some() && self.next.get(link.into.as_str()).is_some_and(|next| is_new(next));
            if !group[self.older].is_empty() && !is_vacated() {
                return None;
            }
            if let [new] = group[1 - self.older][..] {
                let is_stale = word.is_none() && !self.named[first.from.as_str()][1 - self.older].is_empty();
                let declared = word.map(|link| Declared::Link { reason: link.reason.clone() });
                return (!is_stale).then_some(([old, new], declared));
            }
        }
        None
    }
}

/// Scores the declared pairs whose names differ, and drops the doubt about those that are alike anyway.
fn weigh<T: Listed>(matcher: &mut Matcher<'_, T>) {
    let is_renamed = |[old, new]: &Couple| names::name(&matcher.entries[*old]) != names::name(&matcher.entries[*new]);
    let renamed: Vec<At> = matcher.pairs.iter().map(|(couple, _)| *couple).filter(is_renamed).flatten().collect();
    let profiles = Profiles::of(matcher, &renamed);
    for (couple, evidence) in &mut matcher.pairs {
        let likeness = profiles.has(*couple).then(|| profiles.between(*couple).of_content());
        evidence.score = likeness.map(percent);
        evidence.unproven.take_if(|_| likeness.is_none_or(|likeness| likeness >= ALIKE));
    }
}
