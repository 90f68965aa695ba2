//! Expanding a `macro_rules!` call: matching it against the rules, and writing out the one that fits.

use rustc_hash::FxHashMap;

use super::items;
use super::tokens::{Kind, Run};
use crate::limits;

/// A macro's output, and which parts of it were copied from the call.
#[derive(Default)]
pub struct Output {
    pub text: String,
    /// In order: where a part starts here, its length, and where it starts in the caller's text.
    pub copies: Vec<[u32; 3]>,
}

enum Capture<'t> {
    One { tokens: Run<'t>, is_expression: bool },
    Many(Vec<Self>),
}

type Captures<'t> = FxHashMap<&'t str, Capture<'t>>;

/// `None` when no rule fits, or the output passes the limit of a file's size.
pub fn expand(mut rules: Run<'_>, arguments: Run<'_>) -> Option<Output> {
    if arguments.range().len() > limits::MACRO_ARGUMENT_BYTES {
        return None;
    }
    loop {
        let (pattern, template) = (rules.next()?, rules.nth(1)?);
        rules.eat(";");
        let (mut captures, mut input) = (Captures::default(), arguments);
        if fit(pattern.inner(), &mut input, &mut captures).is_some() && input.is_empty() {
            let mut output = Output::default();
            output.write(template.inner(), &captures.iter().map(|(name, capture)| (*name, capture)).collect())?;
            return Some(output);
        }
    }
}

/// The output of a macro from elsewhere, which is taken to hand its items on. `paste!` also joins each `[<…>]`.
pub fn pass_through(arguments: Run<'_>) -> Output {
    let (mut output, mut from) = (Output::default(), arguments.start());
    let (text, start) = (arguments.text(), arguments.start());
    let part = |from: u32, to: u32| &text[(from - start) as usize..(to - start) as usize];
    for mut next in arguments.suffixes().filter(|next| next.head() == "[" && next.inner().head() == "<") {
        let group = next.next().unwrap_or(next);
        if group.start() >= from && group.inner().last().is_some_and(|last| last.head() == ">") {
            output.copy(part(from, group.start()), from);
            output.text.push_str(&pasted(group.inner()));
            from = group.range().end;
        }
    }
    output.copy(part(from, start + text.len() as u32), from);
    output
}

fn pasted(mut parts: Run<'_>) -> String {
    let mut name = String::new();
    while let Some(part) = parts.next() {
        let words = part.suffixes().filter(|token| matches!(token.kind(), Some(Kind::Word | Kind::Literal)));
        let mut word: String =
            words.map(|word| word.head().trim_start_matches("r#").trim_matches('"').replace('-', "_")).collect();
        while parts.eat(":").is_some() {
            word = match parts.next().map_or("", Run::head) {
                "lower" => word.to_lowercase(),
                "upper" => word.to_uppercase(),
                "snake" => snake_case(&word),
                _ => word,
            };
        }
        name.push_str(&word);
    }
    name
}

fn snake_case(word: &str) -> String {
    let mut snake = String::new();
    for letter in word.chars() {
        if letter.is_uppercase() && !snake.is_empty() && !snake.ends_with('_') {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// Takes what follows `$(…)`: its separator, if it has one, and its operator.
fn repetition<'t>(run: &mut Run<'t>) -> (Option<&'t str>, &'t str) {
    let first = run.next().map_or("", Run::head);
    if matches!(first, "*" | "+" | "?") { (None, first) } else { (Some(first), run.next().map_or("", Run::head)) }
}

/// The names of the variables at any depth.
fn variables<'t>(run: Run<'t>) -> impl Iterator<Item = &'t str> {
    run.suffixes()
        .filter(|next| next.head() == "$" && next.rest().kind() == Some(Kind::Word))
        .map(|next| next.rest().head())
}

fn fit<'t>(mut pattern: Run<'t>, input: &mut Run<'t>, captures: &mut Captures<'t>) -> Option<()> {
    while let Some(wanted) = pattern.next() {
        match (wanted.head(), pattern.head()) {
            ("$", "(") => {
                let body = pattern.next()?.inner();
                let (separator, operator) = repetition(&mut pattern);
                fit_many(body, separator, operator, input, captures)?;
            }
            ("$", name) if pattern.rest().head() == ":" => {
                let kind = pattern.nth(2)?.head();
                let tokens = fragment(kind, input)?;
                captures.insert(name, Capture::One { tokens, is_expression: kind.starts_with("expr") });
            }
            (head, _) => {
                let mut inner = input.eat(head)?.inner();
                fit(wanted.inner(), &mut inner, captures).filter(|()| inner.is_empty())?;
            }
        }
    }
    Some(())
}

fn fit_many<'t>(
    body: Run<'t>,
    separator: Option<&str>,
    operator: &str,
    input: &mut Run<'t>,
    captures: &mut Captures<'t>,
) -> Option<()> {
    let mut all: FxHashMap<_, Vec<_>> = variables(body).map(|name| (name, vec![])).collect();
    let mut count = 0;
    while !input.is_empty() && (count == 0 || operator != "?") {
        let (mut rest, mut one) = (*input, Captures::default());
        let is_separated = count == 0 || separator.is_none_or(|separator| rest.eat(separator).is_some());
        if !is_separated || fit(body, &mut rest, &mut one).is_none() || input.before(rest).is_empty() {
            break;
        }
        one.into_iter().for_each(|(name, capture)| all.entry(name).or_default().push(capture));
        (*input, count) = (rest, count + 1);
    }
    captures.extend(all.into_iter().map(|(name, many)| (name, Capture::Many(many))));
    (count > 0 || operator != "+").then_some(())
}

fn fragment<'t>(kind: &str, input: &mut Run<'t>) -> Option<Run<'t>> {
    const NO_EXPRESSION: [&str; 12] =
        ["#", "=", "enum", "fn", "impl", "let", "mod", "pub", "struct", "trait", "type", "use"];
    let start = *input;
    match kind {
        "tt" => _ = input.next(),
        "ident" => _ = input.next().filter(|word| word.kind() == Some(Kind::Word) && word.head() != "_")?,
        "lifetime" => _ = input.next().filter(|word| word.kind() == Some(Kind::Lifetime))?,
        "block" => _ = input.eat("{"),
        "literal" => {
            input.eat("-");
            input
                .next()
                .filter(|value| value.kind() == Some(Kind::Literal) || matches!(value.head(), "true" | "false"))?;
        }
        "vis" => {
            input.eat("pub").and_then(|_| input.eat("("));
            return Some(start.before(*input));
        }
        "item" => _ = items::item(input),
        "meta" => _ = input.until(|next| matches!(next.head(), "," | ";" | "=>")),
        "ty" | "path" => take_type(input),
        "pat" | "pat_param" => _ = input.until(|next| matches!(next.head(), "," | "=>" | "=" | "if" | "in")),
        "stmt" => _ = input.until(|next| matches!(next.head(), "," | ";" | "=>")),
        _ if NO_EXPRESSION.contains(&input.head()) => {}
        _ => _ = input.expression(),
    }
    Some(start.before(*input)).filter(|taken| !taken.is_empty())
}

fn take_type(input: &mut Run<'_>) {
    let (mut angles, mut is_complete) = (0_usize, false);
    input.until(|next| {
        let head = next.head();
        match head {
            "<" | "<<" => angles += head.len(),
            ">" | ">>" if angles > 0 => angles = angles.saturating_sub(head.len()),
            _ if angles > 0 => {}
            "," | ";" | "=>" | "=" | "|" | ":" | ">" | "{" | "as" | "where" | "@" => return true,
            _ if next.kind() == Some(Kind::Literal)
                || is_complete && (head == "[" || next.kind() == Some(Kind::Word)) =>
            {
                return true;
            }
            _ => {}
        }
        is_complete = next.kind() == Some(Kind::Word)
            && !matches!(head, "mut" | "const" | "dyn" | "impl" | "unsafe" | "extern" | "for")
            || head.starts_with('>');
        false
    });
}

impl Output {
    fn write<'t>(&mut self, mut template: Run<'_>, captures: &FxHashMap<&'t str, &Capture<'t>>) -> Option<()> {
        while let Some(tree) = template.next() {
            let repeated = || {
                variables(template.inner()).filter_map(|name| match captures.get_key_value(name)? {
                    (name, Capture::Many(many)) => Some((*name, many)),
                    _ => None,
                })
            };
            match (tree.head(), captures.get(template.head())) {
                ("$", Some(Capture::One { tokens, is_expression })) => {
                    let brackets = if *is_expression && !tokens.rest().is_empty() { ["(", ")"] } else { ["", ""] };
                    self.text.push_str(brackets[0]);
                    self.copy(tokens.text(), tokens.start());
                    self.text.push_str(brackets[1]);
                    template.next();
                }
                ("$", _) if template.head() == "crate" => {}
                ("$", _) if template.head() == "(" && repeated().next().is_some() => {
                    let repeated: Vec<_> = repeated().collect();
                    let (body, mut inner) = (template.next()?.inner(), captures.clone());
                    let (separator, _) = repetition(&mut template);
                    for turn in 0..repeated.iter().map(|(_, many)| many.len()).min()? {
                        self.text.extend(separator.filter(|_| turn > 0).into_iter().chain([" "]));
                        inner.extend(repeated.iter().map(|(name, many)| (*name, &many[turn])));
                        self.write(body, &inner)?;
                    }
                }
                (head, _) => {
                    self.text.push_str(head);
                    if tree.kind() == Some(Kind::Group) {
                        self.write(tree.inner(), captures)?;
                        self.text.extend(tree.text().chars().next_back());
                    } else if tree.range().end == template.start() && template.head() != "$" {
                        // `1e-3` is three tokens here, and one to the parser.
                        continue;
                    }
                }
            }
            self.text.push(' ');
        }
        (self.text.len() as u64 <= limits::FILE_BYTES).then_some(())
    }

    fn copy(&mut self, text: &str, from: u32) {
        self.copies.push([self.text.len() as u32, text.len() as u32, from]);
        self.text.push_str(text);
    }
}
