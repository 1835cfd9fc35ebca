//! Bytes as lines of hexadecimal digits and text.

use std::io::{self, Write};

const LINE_BYTES: usize = 16;

/// Passes a dump of what it is given on, line by line. A flush ends the last.
pub struct Dump<W> {
    to: W,
    address: u64,
    line: Vec<u8>,
}

impl<W> Dump<W> {
    pub fn new(to: W, address: u64) -> Self {
        let line = Vec::new();
        Self { to, address, line }
    }
}

impl<W: Write> Write for Dump<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(LINE_BYTES - self.line.len());
        self.line.extend_from_slice(&bytes[..taken]);
        if self.line.len() == LINE_BYTES {
            self.flush()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.line.is_empty() {
            return Ok(());
        }
        let shown = |&byte: &u8| match byte {
            b' '..=b'~' => char::from(byte),
            _ => '.',
        };
        let text: String = self.line.iter().map(shown).collect();
        let (digits, width) = (hex(&self.line, " "), 3 * LINE_BYTES);
        let line = format!("{:012x}  {digits:width$} {text}\n", self.address);
        self.address += self.line.len() as u64;
        self.line.clear();
        self.to.write_all(line.as_bytes())
    }
}

/// Two digits for each byte, and `gap` after them.
pub fn hex(bytes: &[u8], gap: &str) -> String {
    bytes
        .iter()
        .map(|byte| format!("{byte:02x}{gap}"))
        .collect()
}
