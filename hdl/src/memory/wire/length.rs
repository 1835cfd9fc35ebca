use ttpgen_spec::memory::Form as Size;
use ttpgen_spec::memory::record::WORD_BYTES;

use crate::memory::types::Form;
use crate::prelude::*;

const fn words(size: Size) -> u64 {
    (size.bytes() / WORD_BYTES) as u64
}

const SHORT: u64 = words(Size::Short);
const BRIEF: u64 = words(Size::Brief);
const LONG: u64 = words(Size::Long);
pub const FULL: u64 = words(Size::Full);

/// The words in a header, and the number of its last. Combinational.
#[derive(Module, Default)]
pub struct HeaderLength {
    pub form: Signal<In, Form>,
    pub words: Signal<Out, Bits<3>>,
    pub top_word: Signal<Out, Bits<3>>,
}

impl Logic for HeaderLength {
    #[hdl_gen]
    fn update(&mut self) {
        match self.form.val() {
            Form::Short => self.words.next = SHORT.into(),
            Form::Brief => self.words.next = BRIEF.into(),
            Form::Long => self.words.next = LONG.into(),
            Form::Full => self.words.next = FULL.into(),
        }
        self.top_word.next = self.words.val() - 1;
    }
}
