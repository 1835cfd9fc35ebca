//! The layouts that `ttpgen_spec` declares, with their documentation, as the templates read them.

use std::fmt::Debug;

use ttpgen_spec::header::Flag;

/// A run of bits or bytes, in the units of its declaration.
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub size: usize,
    doc: &'static [&'static str],
}

impl Field {
    pub fn doc(&self) -> String {
        self.doc.concat().trim().to_owned()
    }
}

macro_rules! fields {
    ($($(#[doc = $doc:literal])+ $name:ident: $offset:literal, $size:literal;)+) => {
        &[$(Field { name: stringify!($name), offset: $offset, size: $size, doc: &[$($doc),+] }),+]
    };
}

/// In bytes.
pub const HEADER: &[Field] = ttpgen_spec::with_header_fields!(fields);
/// In bits, highest first.
pub const COMPACT: &[Field] = ttpgen_spec::with_compact_fields!(fields);
pub const TAG: &[Field] = ttpgen_spec::with_framed_fields!(fields);
/// In bits, lowest first.
pub const RECORD: &[Field] = ttpgen_spec::with_record_fields!(fields);
pub const COMMAND: &[Field] = ttpgen_spec::with_command_fields!(fields);
pub const COMPLETION: &[Field] = ttpgen_spec::with_completion_fields!(fields);
pub const GROUP: &[Field] = ttpgen_spec::with_group_fields!(fields);
pub const EVENT: &[Field] = ttpgen_spec::with_event_fields!(fields);

/// The variants of an enum, as in `OPEN_ACK`.
pub fn names<T: Debug>(variants: &[T]) -> Vec<String> {
    let shouted = |variant: &T| {
        let name = format!("{variant:?}");
        let letters = name.char_indices().flat_map(|(at, letter)| {
            let starts_word = at > 0 && letter.is_ascii_uppercase();
            (starts_word.then_some('_').into_iter()).chain([letter.to_ascii_uppercase()])
        });
        // As TTPoE's specification spells it.
        String::from_iter(letters).replace("NO_LINK", "NOLINK")
    };
    variants.iter().map(shouted).collect()
}

/// `lazy_acks` for `FEATURE_LAZY_ACKS`, and `more` for `MORE_BIT`.
pub fn flag_name(flag: &Flag) -> String {
    let name = flag.name.trim_start_matches("FEATURE_");
    name.trim_end_matches("_BIT").to_lowercase()
}
