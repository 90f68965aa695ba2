//! The fixtures of `test.extend`, which count only for the tests that ask for them.

use rustc_hash::FxHashSet;

use super::links::Linker;
use super::pieces::{Role, Use};
use super::{At, Key, Unit};

/// A chain of extensions, taken apart.
#[derive(Default)]
struct Chain<'a> {
    /// What counts for every test: automatic fixtures, and all that is not an extension.
    common: Vec<Key<'a>>,
    /// The fixtures that `common` asks for.
    asks: Vec<&'a str>,
    fixtures: Vec<(&'a str, At, u32)>,
}

impl<'a> Linker<'_, 'a> {
    fn chain(&self, at: At, uses: &[Use]) -> Chain<'a> {
        let (mut chain, mut seen) = (Chain::default(), FxHashSet::default());
        let mut waiting: Vec<_> = uses.iter().map(|used| (at, used.clone())).collect();
        while let Some((at, used)) = waiting.pop() {
            let keys = match used {
                Use::Variable(binder) => vec![Key::Variable(at, binder)],
                _ => self.follow(at, std::slice::from_ref(&used)).keys,
            };
            if let (Use::Import(import), false) = (used, keys.iter().any(|key| matches!(key, Key::Piece(..)))) {
                chain.common.push(Key::Import(at, import));
            }
            for key in keys.into_iter().filter(|key| seen.insert(*key)) {
                let Key::Piece(at, index) = key else {
                    chain.common.push(key);
                    continue;
                };
                let Some(pieces) = self.linked(at).map(|linked| linked.pieces) else { continue };
                let piece = &pieces[index];
                match &piece.role {
                    Role::Fixture(name) => chain.fixtures.push((name, at, index)),
                    // A wrapper's own call of `it` is a frame if it also serves as a helper.
                    _ if piece.extension.is_empty() => {
                        chain.common.extend(pieces.inwards(index).map(|inner| Key::Piece(at, inner)));
                    }
                    _ => chain.common.push(Key::Bare(at, index)),
                }
                if !matches!(piece.role, Role::Fixture(_)) {
                    chain.asks.extend(piece.asks.iter().map(|name| &**name));
                    waiting.extend(piece.extension.iter().map(|used| (at, used.clone())));
                }
            }
        }
        chain
    }

    /// What `uses` reach when no fixture is asked for.
    pub fn without_fixtures(&self, at: At, uses: &[Use]) -> Vec<Key<'a>> {
        self.chain(at, uses).common
    }

    pub fn runner(&self, at: At, runner: u32) -> Unit<'a> {
        let Some(linked) = self.linked(at) else { return Unit::group([]) };
        let chain = self.chain(at, &linked.pieces.runners[runner as usize..=runner as usize]);
        Unit::group(chain.common).using(chain.asks.into_iter().map(|name| Key::Fixture(at, Some(name))))
    }

    pub fn fixture(&self, at: At, wanted: Option<&str>) -> Unit<'a> {
        let mut unit = Unit::group([]);
        let fixtures = self.linked(at).map(|linked| self.chain(at, &linked.pieces.runners).fixtures);
        for (_, home, piece) in fixtures.into_iter().flatten().filter(|(name, ..)| wanted.is_none_or(|it| it == *name))
        {
            let asks = self.linked(home).into_iter().flat_map(|linked| &linked.pieces[piece].asks);
            unit = unit.using([Key::Piece(home, piece)]).using(asks.map(|name| Key::Fixture(at, Some(name))));
        }
        unit
    }
}
