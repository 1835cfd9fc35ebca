//! How Rust names are spelled in Verilog, and which spellings are taken.

use std::collections::HashSet;
use std::sync::LazyLock;

/// Verilog and SystemVerilog keywords, and the few more that Icarus and Verilator reserve.
static KEYWORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("keywords.txt").split_whitespace().collect());

pub(super) fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(name)
}

/// The Verilog name of a path: `lane$0$valid` is `lane0_valid`.
pub(super) fn flat(path: &str) -> String {
    let mut name = String::new();
    for part in path.split('$').filter(|part| !part.is_empty()) {
        let joins = is_index(part) && !name.ends_with(|c: char| c.is_ascii_digit());
        if !name.is_empty() && !joins {
            name.push('_');
        }
        name.push_str(part);
    }
    name
}

/// A path as Rust spells it, for messages: `lane[0].valid`.
pub(super) fn rust(path: &str) -> String {
    let parts = path.split('$').map(|part| match is_index(part) {
        true => format!("[{part}]"),
        false => format!(".{part}"),
    });
    parts.collect::<String>().trim_start_matches('.').into()
}

fn is_index(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_digit())
}

/// `RxBuffer` and `RXBuffer` are `rx_buffer`.
pub(super) fn snake(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if at > 0 && letter.is_uppercase() && (ends_acronym || !letters[at - 1].is_uppercase()) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// Why `name` cannot name anything in Verilog, if it cannot.
pub(super) fn objection(name: &str) -> Option<&'static str> {
    let word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !word || name.is_empty() || is_index(name) {
        Some("is not a Verilog identifier")
    } else if is_keyword(name) {
        Some("is a Verilog or SystemVerilog keyword")
    } else {
        None
    }
}
