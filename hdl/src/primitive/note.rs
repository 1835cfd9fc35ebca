//! What blocks tell the backend beyond rust-hdl's own `Probe` calls.

use crate::prelude::*;

/// A fact about the block being visited. It travels as the name of an empty namespace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note<'a> {
    /// The block is a module: its type's name and doc comment.
    Module(&'a str, &'a str),
    /// The doc comment of the field that is visited next.
    Field(&'a str),
    /// The block is a register. If it resets, it has a constant called `reset`.
    Register,
    /// The register is a stage of a synchroniser.
    Metastable,
    /// The block is a memory of this many words.
    Ram(usize),
    /// The memory asks for block RAM.
    BlockRam,
    /// The memory reads without a clock.
    AsyncRead,
    /// The memory has a clock for each port.
    TwoClocks,
    /// The bits stored of the next field of the register's or memory's value.
    Kept(usize),
}

impl<'a> Note<'a> {
    /// Shows the note to `probe`.
    pub fn post(self, block: &dyn Block, probe: &mut dyn Probe) {
        let name = match self {
            Self::Module(name, doc) => format!("@module {name} {doc}"),
            Self::Field(doc) => format!("@field {doc}"),
            Self::Register => "@register ".into(),
            Self::Ram(depth) => format!("@ram {depth}"),
            Self::BlockRam => "@block ".into(),
            Self::AsyncRead => "@async ".into(),
            Self::TwoClocks => "@two ".into(),
            Self::Metastable => "@metastable ".into(),
            Self::Kept(bits) => format!("@kept {bits}"),
        };
        probe.visit_start_namespace(&name, block);
        probe.visit_end_namespace(&name, block);
    }

    /// The note that a namespace stands for, if any.
    pub fn read(namespace: &'a str) -> Option<Self> {
        let (kind, text) = namespace.strip_prefix('@')?.split_once(' ')?;
        match kind {
            "module" => text
                .split_once(' ')
                .map(|(name, doc)| Self::Module(name, doc)),
            "field" => Some(Self::Field(text)),
            "register" => Some(Self::Register),
            "ram" => text.parse().ok().map(Self::Ram),
            "block" => Some(Self::BlockRam),
            "async" => Some(Self::AsyncRead),
            "two" => Some(Self::TwoClocks),
            "metastable" => Some(Self::Metastable),
            "kept" => text.parse().ok().map(Self::Kept),
            _ => None,
        }
    }
}
