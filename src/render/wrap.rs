//! Text for a terminal of a known width.

use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

/// How much further in than its first line the rest of a long line starts.
const HANGING: &str = "    ";

/// Breaks long lines at spaces only, so that a path stays one word that an editor can open.
pub fn wrapped(text: &str, width: usize) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.lines() {
        let indent = format!("{}{HANGING}", &line[..line.len() - line.trim_start_matches(' ').len()]);
        let options = Options::new(width)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        for piece in textwrap::wrap(line, options) {
            // A break must not bring a CI runner's `::command` to the start of a line.
            let is_command = piece.trim_start().starts_with("::");
            out.push_str(&if is_command { piece.replacen("::", ":\\:", 1).into() } else { piece });
            out.push('\n');
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn lines_break_between_words_and_hang() {
        let text = "head\n\n  · adds an item  tests/a-long-path/cart.test.ts:41\n";
        assert_eq!(wrapped(text, 20), "head\n\n  · adds an item\n      tests/a-long-path/cart.test.ts:41\n");
        assert_eq!(wrapped(text, 80), text);
    }

    #[test]
    fn colour_takes_no_room() {
        let text = "\u{1b}[1mone two\u{1b}[0m six\n";
        assert_eq!(wrapped(text, 11), text);
    }

    #[test]
    fn a_break_starts_no_command() {
        assert_eq!(wrapped("a title ::error::x", 8), "a title\n    :\\:error::x\n");
    }
}
