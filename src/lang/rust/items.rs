//! The items of a file or of a macro's output, read from tokens so that no gap in the grammar hides one.

use std::ops::Range;

use super::tokens::{Kind, Run};

const MODIFIERS: [&str; 6] = ["async", "auto", "default", "safe", "unsafe", "extern"];

/// Ranges are of bytes.
pub struct Item {
    /// What stands between `#[` and `]`. A module has its inner attributes too.
    pub attributes: Vec<Range<u32>>,
    /// From its first attribute on.
    pub range: Range<u32>,
    /// Of a macro call its last word, and of an `impl` the type's.
    pub name: Range<u32>,
    pub is_public: bool,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Function {
        parameters: Range<u32>,
        body: Range<u32>,
        items: Vec<Item>,
    },
    Module(Vec<Item>),
    /// `mod name;`
    ModuleLine,
    /// A branch of `cfg_if!`, with the attributes of the earlier ones.
    Branch {
        unless: Vec<Range<u32>>,
        items: Vec<Item>,
    },
    Impl(Vec<Item>),
    MacroRules(Macro),
    MacroCall(Macro),
    Use(Vec<Import>),
    Constant,
    /// A struct, enum, union, trait or alias.
    Type,
}

/// The tokens that a macro is defined by or called with.
pub struct Macro {
    pub tokens: Range<u32>,
    /// They have an attribute that may mark a test, or a `mod` line.
    pub declares: bool,
    /// The names of the macros that they call.
    pub calls: Vec<Range<u32>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub path: Vec<String>,
    /// `*` for a glob.
    pub name: String,
}

/// The items in `run`, and its inner attributes.
pub fn read(mut run: Run<'_>) -> (Vec<Item>, Vec<Range<u32>>) {
    let (mut items, mut inner, mut unless) = (vec![], vec![], vec![]);
    while !run.is_empty() {
        if run.head() == "#" && run.rest().head() == "!" {
            inner.extend(run.nth(2).map(|group| group.inner().range()));
        } else if matches!(run.head(), "if" | "else") {
            items.extend(branch(&mut run, &mut unless));
        } else {
            items.extend(item(&mut run));
        }
    }
    (items, inner)
}

fn attributes(run: &mut Run<'_>) -> Vec<Range<u32>> {
    let mut attributes = vec![];
    while run.head() == "#" && run.rest().head() == "[" {
        attributes.extend(run.nth(1).map(|group| group.inner().range()));
    }
    attributes
}

fn branch(run: &mut Run<'_>, earlier: &mut Vec<Range<u32>>) -> Option<Item> {
    if run.eat("else").is_none() {
        earlier.clear();
    }
    run.eat("if");
    let attributes = attributes(run);
    let body = run.eat("{")?;
    let kind = ItemKind::Branch { unless: earlier.clone(), items: read(body.inner()).0 };
    earlier.extend(attributes.iter().take(crate::limits::HELPER_DEPTH.saturating_sub(earlier.len())).cloned());
    Some(Item { attributes, range: body.range(), name: 0..0, is_public: false, kind })
}

/// Takes one item, or at least one tree.
pub fn item(run: &mut Run<'_>) -> Option<Item> {
    let start = *run;
    let mut attributes = attributes(run);
    let is_public = run.eat("pub").inspect(|_| _ = run.eat("(")).is_some();
    let is_modifier = |next: Run<'_>| match next.head() {
        "const" => MODIFIERS.contains(&next.rest().head()) || next.rest().head() == "fn",
        head => MODIFIERS.contains(&head) && next.rest().head() != "!" || next.kind() == Some(Kind::Literal),
    };
    run.until(|next| !is_modifier(next));
    let after_keyword = run.rest();
    let mut name = after_keyword.clone().find(|word| word.head() != "mut");
    let kind = match run.head() {
        "fn" => function(run),
        "mod" => Some(match block(run) {
            None => ItemKind::ModuleLine,
            Some(body) => {
                let (items, inner) = read(body.inner());
                attributes.extend(inner);
                ItemKind::Module(items)
            }
        }),
        "impl" => {
            name = implemented(after_keyword);
            block(run).map(|body| ItemKind::Impl(read(body.inner()).0))
        }
        "use" => {
            let mut imports = vec![];
            read_imports(statement(run).rest(), &mut vec![], &mut imports);
            Some(ItemKind::Use(imports))
        }
        "const" | "static" => (!statement(run).is_empty()).then_some(ItemKind::Constant),
        "struct" | "enum" | "trait" | "type" | "union" => {
            block(run);
            Some(ItemKind::Type)
        }
        "macro_rules" if after_keyword.head() == "!" => {
            name = run.nth(2);
            run.next().map(|rules| ItemKind::MacroRules(Macro::of(rules)))
        }
        _ => macro_call(run).map(|(called, arguments)| {
            name = Some(called);
            ItemKind::MacroCall(Macro::of(arguments))
        }),
    };
    if kind.is_none() && start.before(*run).is_empty() {
        run.next();
        run.until(|next| matches!(next.head(), "#" | ";" | "{" | "fn" | "mod" | "macro_rules"));
        run.eat("{");
    }
    run.eat(";");
    Some(Item { attributes, range: start.before(*run).range(), name: name?.range(), is_public, kind: kind? })
}

/// Takes all up to an item's `{…}` or `;`.
fn block<'t>(run: &mut Run<'t>) -> Option<Run<'t>> {
    run.until(|next| matches!(next.head(), "{" | ";"));
    run.eat("{")
}

fn statement<'t>(run: &mut Run<'t>) -> Run<'t> {
    run.until(|next| next.head() == ";")
}

fn function(run: &mut Run<'_>) -> Option<ItemKind> {
    let parameters = run.take_while(|tree| !matches!(tree.head(), "{" | ";")).find(|tree| tree.head() == "(");
    let body = block(run)?;
    // Only tests and macros matter inside a function, and both are rare.
    let has_items = body.inner().any(|tree| matches!(tree.head(), "#" | "macro_rules"));
    let items = if has_items { read(body.inner()).0 } else { vec![] };
    Some(ItemKind::Function { parameters: parameters?.inner().range(), body: body.range(), items })
}

/// The type's last word in `impl<T> Trait for path::Type<T>`.
fn implemented(header: Run<'_>) -> Option<Run<'_>> {
    let (mut angles, mut name) = (0_usize, None);
    for tree in header.take_while(|tree| !matches!(tree.head(), "{" | ";" | "where")) {
        match tree.head() {
            "<" | "<<" => angles += tree.head().len(),
            ">" | ">>" => angles = angles.saturating_sub(tree.head().len()),
            _ if angles == 0 => name = Some(tree),
            _ => {}
        }
    }
    name
}

/// Takes `path::name!(…)`, and gives its name and its group.
pub fn macro_call<'t>(run: &mut Run<'t>) -> Option<(Run<'t>, Run<'t>)> {
    let mut rest = *run;
    rest.eat("::");
    let mut name = rest.next().filter(|name| name.kind() == Some(Kind::Word))?;
    while rest.eat("::").is_some() {
        name = rest.next()?;
    }
    rest.eat("!")?;
    let arguments = rest.next().filter(|group| group.kind() == Some(Kind::Group))?;
    *run = rest;
    Some((name, arguments))
}

fn read_imports(mut tree: Run<'_>, path: &mut Vec<String>, imports: &mut Vec<Import>) {
    let outer = path.len();
    let words = tree.until(|next| matches!(next.head(), "{" | "as" | "*"));
    path.extend(words.map(Run::head).filter(|word| *word != "::").map(str::to_owned));
    if path.len() > 1 && path.last().is_some_and(|last| last == "self") {
        path.pop();
    }
    let name = match tree.head() {
        "{" => {
            tree.inner().arguments().for_each(|part| read_imports(part, path, imports));
            None
        }
        "as" => Some(tree.rest().head().to_owned()),
        "*" => Some("*".to_owned()),
        _ => path.last().cloned(),
    };
    imports.extend(name.map(|name| Import { path: path.clone(), name }));
    path.truncate(outer);
}

impl Macro {
    fn of(group: Run<'_>) -> Self {
        let (mut declares, mut calls) = (false, vec![]);
        for mut next in group.inner().suffixes() {
            match (next.head(), next.rest()) {
                ("#", attribute) if attribute.head() == "[" => declares |= may_mark_test(attribute.inner()),
                ("mod", name) => declares |= name.take(3).any(|tree| tree.head() == ";"),
                (_, bang) if bang.head() == "!" && next.kind() == Some(Kind::Word) => {
                    calls.extend(next.next().map(Run::range))
                }
                _ => {}
            }
        }
        Self { tokens: group.inner().range(), declares, calls }
    }
}

fn may_mark_test(attribute: Run<'_>) -> bool {
    let is_test = |word: Run<'_>| word.kind() == Some(Kind::Word) && super::attributes::marks_test(word.head());
    match attribute.head() {
        "cfg" => false,
        "cfg_attr" => attribute.rest().inner().arguments().skip(1).flatten().any(is_test),
        _ => attribute.into_iter().any(is_test),
    }
}
