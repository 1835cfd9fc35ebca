//! Indented lines of bounded length.

const INDENT: usize = 4;
const LINE: usize = 100;

/// Tools obey a comment that starts with one of these.
const DIRECTIVES: [&str; 6] = [
    "ambit",
    "cadence",
    "pragma",
    "synopsys",
    "synthesis",
    "verilator",
];

#[derive(Default)]
pub(super) struct Page {
    pub text: String,
    depth: usize,
}

impl Page {
    /// A line of code, continued on more lines if it is long.
    pub fn line(&mut self, code: &str) {
        let mut indent = self.depth * INDENT;
        let mut rest = code;
        while let Some(at) = break_point(rest, LINE.saturating_sub(indent)) {
            self.put(indent, &rest[..at]);
            rest = &rest[at + 1..];
            indent = (self.depth + 1) * INDENT;
        }
        self.put(indent, rest);
    }

    pub fn fits(&self, code: &str) -> bool {
        self.depth * INDENT + code.len() <= LINE
    }

    fn put(&mut self, indent: usize, line: &str) {
        self.text.extend(std::iter::repeat_n(' ', indent));
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    pub fn open(&mut self, code: &str) {
        self.line(code);
        self.depth += 1;
    }

    pub fn close(&mut self, code: &str) {
        self.depth -= 1;
        self.line(code);
    }

    pub fn reopen(&mut self, code: &str) {
        self.close(code);
        self.depth += 1;
    }

    /// One blank line, unless a list has just opened.
    pub fn gap(&mut self) {
        if !self.text.ends_with("\n\n") && !self.text.ends_with("(\n") {
            self.text.push('\n');
        }
    }

    pub fn comment(&mut self, text: &str) {
        for line in text.lines() {
            let line = line.replace(char::is_control, " ");
            let start = line.trim_start().to_lowercase();
            let obeyed = DIRECTIVES.iter().any(|word| start.starts_with(word));
            let guard = if obeyed { "- " } else { "" };
            self.put(self.depth * INDENT, &format!("// {guard}{line}"));
        }
    }

    /// Starts a new paragraph under `doc`, unless that is the `current` one.
    pub fn heading<'a>(&mut self, current: &mut &'a str, doc: &'a str) {
        if std::mem::replace(current, doc) != doc {
            if doc.is_empty() {
                self.gap();
            }
            self.comment(doc);
        }
    }
}

/// The space at which to break a line that is longer than `room`: the least nested of the late ones.
fn break_point(code: &str, room: usize) -> Option<usize> {
    if code.len() <= room {
        return None;
    }
    let mut nesting = 0;
    let mut best = None;
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            b'(' | b'{' | b'[' => nesting += 1,
            b')' | b'}' | b']' => nesting -= 1,
            b' ' if at > room => return best.map(|(_, at)| at).or(Some(at)),
            b' ' if at > room / 3 => {
                let strength = match code[..at].rsplit(' ').next() {
                    Some(":") => 4,
                    Some("?" | "||") => 3,
                    Some("&&") => 2,
                    Some(word) => i32::from(
                        !word.ends_with(|c: char| c.is_alphanumeric() || "])}".contains(c)),
                    ),
                    None => 0,
                };
                best = best.max(Some(((strength > 0, -nesting, strength), at)));
            }
            _ => {}
        }
    }
    best.map(|(_, at)| at)
}
