//! When a guard applies, in a form that can be compared.

/// Past this many alternatives a conjunction is kept whole instead of multiplied out.
const MAX_ALTERNATIVES: usize = 64;

/// One comparison or value that a condition is built from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub text: String,
    pub holds: bool,
}

/// A condition as alternatives, each a sorted set of terms that must all be true.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Condition {
    /// For display only.
    pub text: String,
    pub any_of: Vec<Vec<Term>>,
}

impl Term {
    /// Beyond being equal, two terms may bound one value by numbers or versions: `v < (3, 9)` implies `v < (3, 11)`.
    fn implies(&self, other: &Self) -> bool {
        let numbers = |text: &str| -> Option<Vec<u64>> {
            text.trim_matches(['(', ')']).split(", ").map(|number| number.parse().ok()).collect()
        };
        let is_tighter = || match (self.text.split_once(" < ")?, other.text.split_once(" < ")?) {
            ((value, ours), (same, theirs)) if value == same => Some((numbers(ours)? < numbers(theirs)?) == self.holds),
            ((ours, value), (theirs, same)) if value == same => Some((numbers(ours)? > numbers(theirs)?) == self.holds),
            _ => None,
        };
        self.holds == other.holds && (self.text == other.text || is_tighter() == Some(true))
    }
}

impl Condition {
    pub fn term(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { any_of: vec![vec![Term { text: text.clone(), holds: true }]], text }
    }

    pub fn constant(holds: bool) -> Self {
        Self { text: holds.to_string(), any_of: if holds { vec![vec![]] } else { vec![] } }
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::constant(true), Self::and)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::constant(false), Self::or)
    }

    /// The same whichever side is written first.
    pub fn equality(a: &str, b: &str) -> Self {
        Self::term(format!("{} == {}", a.min(b), a.max(b)))
    }

    /// `<`, `>`, `<=` or `>=` in terms of `<`.
    pub fn order(left: &str, operator: &str, right: &str) -> Self {
        let (less, more) = if matches!(operator, "<" | ">=") { (left, right) } else { (right, left) };
        Self::term(format!("{less} < {more}")).negated_if(operator.ends_with('='))
    }

    pub fn is_always(&self) -> bool {
        self.any_of.iter().any(Vec::is_empty)
    }

    pub fn is_never(&self) -> bool {
        self.any_of.is_empty()
    }

    /// `None` when it always holds, as `Guard::condition` wants it.
    pub fn unless_always(self) -> Option<Self> {
        (!self.is_always()).then_some(self)
    }

    pub fn shown_as(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn or(mut self, other: Self) -> Self {
        if self.is_never() || other.is_always() {
            return other;
        }
        if other.is_never() || self.is_always() {
            return self;
        }
        self.any_of.extend(other.any_of);
        Self::tidy(format!("{} || {}", self.text, other.text), self.any_of)
    }

    pub fn and(self, other: Self) -> Self {
        if self.is_always() || other.is_never() {
            return other;
        }
        if other.is_always() || self.is_never() {
            return self;
        }
        let text = format!("{} && {}", self.operand(), other.operand());
        if self.any_of.len() * other.any_of.len() > MAX_ALTERNATIVES {
            return Self::term(text);
        }
        let pairs = self.any_of.iter().flat_map(|a| other.any_of.iter().map(move |b| [&a[..], &b[..]].concat()));
        Self::tidy(text, pairs.collect())
    }

    pub fn negated(&self) -> Self {
        if self.is_always() || self.is_never() {
            return Self::constant(self.is_never());
        }
        let is_word = |text: &str| !text.contains(' ');
        let text = match self.text.strip_prefix('!') {
            Some(rest) if is_word(rest) => rest.to_owned(),
            _ if is_word(&self.text) => format!("!{}", self.text),
            _ => format!("!({})", self.text),
        };
        let opposite = |term: &Term| Self {
            text: if term.holds { format!("!({})", term.text) } else { term.text.clone() },
            any_of: vec![vec![Term { text: term.text.clone(), holds: !term.holds }]],
        };
        let none_of = |terms: &Vec<Term>| Self::any(terms.iter().map(opposite));
        Self::all(self.any_of.iter().map(none_of)).shown_as(text)
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { self.negated() } else { self }
    }

    /// This condition with what `meaning` makes of each term.
    pub fn map_terms(&self, meaning: impl Fn(&str) -> Self) -> Self {
        let term = |term: &Term| meaning(&term.text).negated_if(!term.holds);
        Self::any(self.any_of.iter().map(|terms| Self::all(terms.iter().map(term))))
    }

    /// This condition, or one that always holds when `known` settles it.
    pub fn beyond(self, known: &Self) -> Self {
        if known.implies(&self) { Self::constant(true) } else { self }
    }

    /// This condition without the terms that are known to hold. Their opposites stay, for those who know better.
    pub fn given(mut self, holds: impl Fn(&str) -> bool) -> Self {
        self.any_of.iter_mut().for_each(|terms| terms.retain(|term| !(term.holds && holds(&term.text))));
        Self::tidy(self.text, self.any_of)
    }

    /// Whether `other` plainly holds wherever this does.
    pub fn implies(&self, other: &Self) -> bool {
        let follows = |ours: &[Term], term| ours.iter().any(|our| our.implies(term));
        self.any_of.iter().all(|ours| other.any_of.iter().any(|theirs| theirs.iter().all(|term| follows(ours, term))))
    }

    fn operand(&self) -> String {
        if self.any_of.len() > 1 { format!("({})", self.text) } else { self.text.clone() }
    }

    fn tidy(text: String, mut any_of: Vec<Vec<Term>>) -> Self {
        for terms in &mut any_of {
            terms.sort();
            terms.dedup();
        }
        any_of.retain(|terms| terms.windows(2).all(|pair| pair[0].text != pair[1].text));
        any_of.sort();
        any_of.dedup();
        Self { text, any_of }
    }
}
