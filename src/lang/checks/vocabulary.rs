//! What assertion libraries call things, as tables.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::model::{Check, Claim, Shape, Value};

/// Arguments passed by name that have a role, in any library. Others, such as `msg`, have none.
const NAMED_ROLES: &[(&str, char)] = &[
    ("abs", 't'),
    ("abs_tol", 't'),
    ("accuracy", 't'),
    ("actual", 's'),
    ("atol", 't'),
    ("decimal", 'p'),
    ("delta", 't'),
    ("expected", 'e'),
    ("match", 'r'),
    ("performing", 's'),
    ("places", 'p'),
    ("rel", 't'),
    ("rel_tol", 't'),
    ("rtol", 't'),
    ("throws", 'e'),
];

pub struct Vocabulary {
    /// Calls that assert: `assertEqual(a, b)`, `t.Fatal()`, `mock.assert_called_with(a)`.
    pub assertions: Words,
    /// Functions whose first argument is the subject of a chain: `expect`. Separated by spaces.
    pub openers: &'static str,
    /// What may follow an opener, called or not: `toBe(a)`, `true`. The word `not` negates the rest.
    pub links: Words,
    /// Calls whose truth is a check: `strings.Contains(a, b)`, `a.startswith(b)`, `isinstance(a, b)`.
    pub predicates: Words,
    /// Calls and names that stand in an expected value: `expect.any(Number)`, `pytest.approx(1)`, `ANY`.
    pub matchers: Words,
}

pub struct Words {
    words: &'static [Word],
    by_last_word: OnceLock<FxHashMap<&'static str, Vec<(&'static str, &'static Word)>>>,
}

pub struct Word {
    names: &'static str,
    check: Option<Check>,
    roles: &'static str,
    is_negated: bool,
    is_strict: Option<bool>,
    of: Option<&'static str>,
    expects: Option<Fixed>,
    pub is_async: bool,
}

/// An expected value that a word's name implies.
#[derive(Clone, Copy)]
pub enum Fixed {
    Null,
    Undefined,
    Bool(bool),
    Number(f64),
    Name(&'static str),
}

/// `names` are separated by spaces. Each is the end of a callee: `Equal` is any `Equal`, and
/// `assert.Equal` only that of `assert`.
///
/// `roles` has a letter for each argument: `s` the subject, `e` an expected value, `r` an expected
/// regular expression, `t` a tolerance, `p` a tolerance in decimal places, `k` a key of the subject,
/// `*` this and all later ones are expected, `_` none. Arguments past the end have none. Without an `s`
/// the subject is the receiver, and a leading `<` makes the receiver the expected value.
pub const fn word(names: &'static str, check: Check, roles: &'static str) -> Word {
    Word {
        names,
        check: Some(check),
        roles,
        is_negated: false,
        is_strict: None,
        of: None,
        expects: None,
        is_async: false,
    }
}

/// A check that ranks only against itself. Its names mean the same.
pub const fn unranked(names: &'static str, roles: &'static str) -> Word {
    Word { names, check: None, roles, is_negated: false, is_strict: None, of: None, expects: None, is_async: false }
}

impl Word {
    pub const fn not(mut self) -> Self {
        self.is_negated = true;
        self
    }

    /// For a library's two checks of equality that differ only in this.
    pub const fn strict(mut self, is_strict: bool) -> Self {
        self.is_strict = Some(is_strict);
        self
    }

    /// Checks this field of the subject. A length is always `length`.
    pub const fn of(mut self, field: &'static str) -> Self {
        self.of = Some(field);
        self
    }

    pub const fn expects(mut self, value: Fixed) -> Self {
        self.expects = Some(value);
        self
    }

    /// It gives a promise, and fails only through that.
    pub const fn awaited(mut self) -> Self {
        self.is_async = true;
        self
    }

    /// What a use of this word claims. `receiver` is the subject unless an argument is.
    pub fn claim(&self, receiver: Option<&Value>, arguments: &[Value]) -> Claim {
        let (roles, receiver_role) = self.roles.strip_prefix('<').map_or((self.roles, 's'), |roles| (roles, 'e'));
        let (arguments, named) = split_named(arguments);
        let rest = roles.ends_with('*').then_some('e');
        let roles = roles.trim_end_matches('*').chars().chain(std::iter::from_fn(|| rest));
        let given = receiver.map(|receiver| (receiver_role, receiver)).into_iter().chain(roles.zip(arguments));
        let (mut subject, mut expected) = (Value::new(Shape::Undefined), vec![]);
        // A key may be given before what holds it.
        let (subjects, others): (Vec<_>, Vec<_>) = given.chain(named).partition(|(role, _)| *role == 's');
        for (role, value) in subjects.into_iter().chain(others) {
            match (role, value.shape()) {
                ('s', _) => subject = value.clone(),
                ('k', Shape::Text(path)) => subject = path.split('.').fold(subject, |at, key| at.field(key)),
                ('k', _) => subject = Value::operation("[]", [subject, value.clone()]),
                ('r', Shape::Text(pattern)) => expected.push(Value::new(Shape::Pattern(pattern.clone()))),
                ('p', Shape::Number(places)) => expected.push(Value::number(10_f64.powf(-places) / 2.0)),
                ('e' | 'r' | 't' | 'p', _) => expected.push(value.clone()),
                _ => {}
            }
        }
        expected.extend(self.expects.map(Fixed::value));
        let first_name = || self.names.split(' ').next().unwrap_or_default().to_owned();
        let check = self.check.clone().unwrap_or_else(|| Check::Other(first_name()));
        let subject = self.of.into_iter().flat_map(|path| path.split('.')).fold(subject, |at, key| at.field(key));
        Claim { subject, check, expected, is_negated: self.is_negated, is_strict: self.is_strict }
    }
}

/// The arguments passed by position, and the roles of those passed by name.
fn split_named(arguments: &[Value]) -> (&[Value], impl Iterator<Item = (char, &Value)>) {
    let named = arguments.last().and_then(|last| last.operands("named")?.first());
    let roles = NAMED_ROLES.iter().filter_map(move |(name, role)| Some((*role, named?.entry(name)?)));
    (&arguments[..arguments.len() - usize::from(named.is_some())], roles)
}

impl Fixed {
    fn value(self) -> Value {
        Value::new(match self {
            Self::Null => Shape::Null,
            Self::Undefined => Shape::Undefined,
            Self::Bool(value) => Shape::Bool(value),
            Self::Number(value) => Shape::Number(value),
            Self::Name(name) => Shape::Name(name.to_owned()),
        })
    }
}

impl Words {
    pub const fn new(words: &'static [Word]) -> Self {
        Self { words, by_last_word: OnceLock::new() }
    }

    /// The first word that has a name in which `callee` ends.
    pub fn find(&self, callee: &Value) -> Option<&'static Word> {
        let index = self.by_last_word.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for word in self.words {
                for name in word.names.split_whitespace() {
                    index.entry(name.rsplit('.').next().unwrap_or(name)).or_default().push((name, word));
                }
            }
            index
        });
        index.get(callee.last_word()?)?.iter().find(|(name, _)| ends_in(callee, name)).map(|found| found.1)
    }

    /// How a word's name is spelled here, for languages in which the case of a name does not count.
    pub fn spelling(&self, name: &str) -> Option<&'static str> {
        self.words.iter().flat_map(|word| word.names.split(' ')).find(|known| known.eq_ignore_ascii_case(name))
    }

    /// The word that `value` calls or names, and what it claims of its receiver or arguments.
    pub fn read(&self, value: &Value) -> Option<(&'static Word, Claim)> {
        let (callee, arguments) = callee_and_arguments(value);
        self.find(callee).map(|word| (word, word.claim(callee.receiver(), arguments)))
    }
}

/// A name or field counts as a call of itself without arguments.
pub fn callee_and_arguments(value: &Value) -> (&Value, &[Value]) {
    match value.shape() {
        Shape::Call(callee, arguments) => (callee, arguments),
        _ => (value, &[]),
    }
}

/// Whether `callee` ends in the words of the dotted `name`. Calls between them do not count.
pub fn ends_in(callee: &Value, name: &str) -> bool {
    let mut words = callee.chain().filter_map(Value::last_word);
    name.rsplit('.').all(|wanted| words.next() == Some(wanted))
}
