//! The forms of literals and comments that several languages have in common.

/// A literal without its first and last character.
pub fn between_quotes(literal: &str) -> &str {
    literal.get(1..literal.len().saturating_sub(1)).unwrap_or_default()
}

/// The lines between the first and last of a heredoc or a string of many lines, less its `margin`.
pub fn inner_lines(literal: &str) -> String {
    let inner = literal.split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n')).map_or("", |(inner, _)| inner);
    let margin = margin(literal);
    inner.split('\n').map(|line| line.strip_prefix(margin).unwrap_or(line.trim_start())).collect::<Vec<_>>().join("\n")
}

/// The indentation of a literal's last line.
pub fn margin(literal: &str) -> &str {
    let last = literal.rsplit('\n').next().unwrap_or_default();
    &last[..last.len() - last.trim_start().len()]
}

/// The end of the `/* … */` that starts `at`, where such comments nest.
pub fn comment_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0;
    loop {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}
