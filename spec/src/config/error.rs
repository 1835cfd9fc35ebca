//! What is wrong with a configuration, where, and how to mend it.

use std::fmt;

/// The most characters of a user's text that a message repeats.
const MAX_QUOTED: usize = 60;

/// A refused configuration. It prints the key, its place, the limit and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    problem: String,
    places: Vec<String>,
    limit: Option<String>,
    remedy: String,
}

impl ConfigError {
    #[doc(hidden)]
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            places: Vec::new(),
            limit: None,
            remedy: remedy.into(),
        }
    }

    #[doc(hidden)]
    pub fn at(mut self, place: impl Into<String>) -> Self {
        self.places.push(place.into());
        self
    }

    #[doc(hidden)]
    pub fn limit(mut self, limit: impl Into<String>) -> Self {
        self.limit = Some(limit.into());
        self
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.problem)?;
        for place in &self.places {
            writeln!(f, "      at: {place}")?;
        }
        if let Some(limit) = &self.limit {
            writeln!(f, "   limit: {limit}")?;
        }
        write!(f, "  remedy: {}", self.remedy)
    }
}

impl std::error::Error for ConfigError {}

/// What is wrong with a value, before its key and place are known.
pub(super) struct Fault {
    /// Completes the sentence "key = value ...".
    pub problem: String,
    pub remedy: String,
}

impl Fault {
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            remedy: remedy.into(),
        }
    }
}

/// A user's text made fit for one line of a terminal.
pub(super) fn excerpt(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars().take(MAX_QUOTED) {
        match c {
            '"' | '\'' | '\\' => shown.push(c),
            _ => shown.extend(c.escape_debug()),
        }
    }
    if text.chars().nth(MAX_QUOTED).is_some() {
        shown.push_str("...");
    }
    shown
}

/// The candidate that `word` is most likely a slip for.
pub(super) fn closest<'a>(
    word: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = excerpt(word).to_lowercase();
    let likeness = |candidate: &str| {
        let part = word.len() >= 2 && (candidate.contains(&word) || word.ends_with(candidate));
        strsim::normalized_damerau_levenshtein(&word, candidate) + if part { 0.5 } else { 0.0 }
    };
    candidates
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|&(likeness, _)| likeness >= 0.55)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
