//! The backslash escapes of string literals, which our languages nearly share.

use std::borrow::Cow;

/// Decodes `\n`, `\x41`, `\u0041`, `\u{41}`, `\U00000041`, surrogate pairs and line continuations.
/// An unknown escape keeps its backslash when `keeps_unknown` (Python, PHP) and loses it otherwise.
pub fn unescape(source: &str, keeps_unknown: bool) -> Cow<'_, str> {
    if !source.contains('\\') {
        return source.into();
    }
    let mut units: Vec<u16> = Vec::with_capacity(source.len());
    let mut rest = source;
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let mut chars = escape.chars();
        let letter = chars.next().unwrap_or('\\');
        rest = chars.as_str();
        let code = match letter {
            '\n' => continue,
            'n' => 10,
            'r' => 13,
            't' => 9,
            'b' => 8,
            'f' => 12,
            'v' => 11,
            '0' => 0,
            'x' | 'u' | 'U' if let Some((code, after)) = hex_code(letter, rest) => {
                rest = after;
                code
            }
            _ => {
                if keeps_unknown && !matches!(letter, '\\' | '\'' | '"') {
                    units.push(u16::from(b'\\'));
                }
                u32::from(letter)
            }
        };
        match char::from_u32(code) {
            Some(decoded) => units.extend(&*decoded.encode_utf16(&mut [0; 2])),
            None => units.push(u16::try_from(code).unwrap_or(0xfffd)),
        }
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}

fn hex_code(letter: char, text: &str) -> Option<(u32, &str)> {
    let (digits, after) = match (letter, text.strip_prefix('{')) {
        ('u', Some(braced)) => {
            let (digits, after) = braced.split_at(braced.find(|c: char| !c.is_ascii_hexdigit())?);
            (digits, after.strip_prefix('}')?)
        }
        ('x', _) => text.split_at_checked(2)?,
        ('u', _) => text.split_at_checked(4)?,
        _ => text.split_at_checked(8)?,
    };
    Some((u32::from_str_radix(digits, 16).ok()?, after))
}
