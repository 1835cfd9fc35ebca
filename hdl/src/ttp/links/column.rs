use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::Slot;

/// What all columns of the link table do in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Access {
    /// The entry to show on `fetched` in the next cycle.
    pub read_slot: Slot,
    /// The entry due on `fetched` is the one that was read from the RAM.
    pub stored: Bit,
    /// It is the one written in the last cycle. With neither, it is blank.
    pub forwarded: Bit,
    pub write: Bit,
    pub write_slot: Slot,
}

/// One column of the link table: its RAM, and its share of the read-modify-write pipeline.
///
/// An entry shows on `fetched`, `held` and `written` in three cycles running. It needs no reset.
#[derive(Module, Default)]
pub struct Column<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, Access>,
    pub fetched: Signal<Out, T>,
    pub held: Signal<Out, T>,
    /// What to write in place of `held`.
    pub updated: Signal<In, T>,
    pub written: Signal<Out, T>,
    entries: Ram<T>,
    before_update: Reg<T>,
    after_update: Reg<T>,
    blank: Const<T>,
}

impl<T: Clip> Column<T> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            entries: sizes.ram(sizes.links),
            before_update: sizes.stage(),
            after_update: sizes.stage(),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Column<T> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, entries, before_update, after_update);
        self.entries.read.next = true;
        self.entries.read_address.next = bit_cast::<20, 10>(self.access.val().read_slot);
        if self.access.val().forwarded {
            self.fetched.next = self.after_update.q.val();
        } else if self.access.val().stored {
            self.fetched.next = self.entries.read_data.val();
        } else {
            self.fetched.next = self.blank.val();
        }
        self.before_update.d.next = self.fetched.val();
        self.held.next = self.before_update.q.val();

        self.entries.write.next = self.access.val().write;
        self.entries.write_address.next = bit_cast::<20, 10>(self.access.val().write_slot);
        self.entries.write_data.next = self.updated.val();
        self.after_update.d.next = self.updated.val();
        self.written.next = self.after_update.q.val();
    }
}
