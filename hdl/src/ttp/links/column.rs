use crate::build::optional;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::Slot;

/// What all columns of the link table do in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Access {
    /// The entry to show on `fetched` in the next cycle.
    pub read_slot: Slot,
    /// It is to come from the RAM.
    pub stored: Bit,
    /// It is the one that is being written. With neither, it is blank.
    pub forwarded: Bit,
    pub write: Bit,
    pub write_slot: Slot,
}

/// One column of the link table: its RAM, and its share of the read-modify-write pipeline.
///
/// An entry shows on `fetched`, `held` and `written` in three cycles running. In a small table,
/// `fetched` comes straight from a register. It needs no reset.
#[derive(Module, Default)]
pub struct Column<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, Access>,
    pub fetched: Signal<Out, T>,
    pub held: Signal<Out, T>,
    /// What to write in place of `held`.
    pub updated: Signal<In, T>,
    pub written: Signal<Out, T>,
    /// What the RAM is to keep in place of `written`. It comes too late for `forwarded`.
    pub amended: Maybe<Signal<In, T>>,
    few: Vec<AsyncRam<T>>,
    /// They are written a cycle late, from `kept`.
    late: Vec<Reg<Access>>,
    chosen: Vec<Reg<T>>,
    many: Vec<Ram<T>>,
    stored: Vec<Reg<Bit>>,
    forwarded: Vec<Reg<Bit>>,
    before_update: Reg<T>,
    after_update: Reg<T>,
    kept: Signal<Local, T>,
    blank: Const<T>,
    _amendments: usize,
}

impl<T: Clip> Column<T> {
    pub fn new(sizes: &Sizes) -> Self {
        let is_small = sizes.few_links;
        let unused = [("read_slot", 0), ("stored", 0), ("forwarded", 0)];
        let late_widths = Widths::from([("write_slot", sizes.slot_bits())]).with(unused);
        Self {
            few: optional(is_small, || AsyncRam::new(sizes.links).fit(&sizes.widths())),
            late: optional(is_small, || Reg::no_reset().fit(&late_widths)),
            chosen: optional(is_small, || sizes.stage()),
            many: optional(!is_small, || sizes.ram(sizes.links)),
            stored: optional(!is_small, Reg::no_reset),
            forwarded: optional(!is_small, Reg::no_reset),
            before_update: sizes.stage(),
            after_update: sizes.stage(),
            amended: Maybe::new(false),
            ..Self::default()
        }
    }

    /// With `amended`, if the table is small.
    pub fn amendable(sizes: &Sizes) -> Self {
        Self {
            amended: Maybe::new(sizes.few_links),
            _amendments: sizes.few_links.into(),
            ..Self::new(sizes)
        }
    }
}

impl<T: Synth> Logic for Column<T> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, before_update, after_update);
        self.kept.next = self.after_update.q.val();
        for _only in 0..self._amendments {
            self.kept.next = self.amended.val();
        }
        for only in 0..self.few.len() {
            clock!(self, clock, few[only], late[only], chosen[only]);
            self.late[only].d.next = self.access.val();
            self.few[only].read_address.next = bit_cast::<20, 10>(self.access.val().read_slot);
            self.few[only].write.next = self.late[only].q.val().write;
            self.few[only].write_address.next =
                bit_cast::<20, 10>(self.late[only].q.val().write_slot);
            self.few[only].write_data.next = self.kept.val();
            comment!("Blanking comes first, so that it becomes the registers' reset.");
            if !self.access.val().stored && !self.access.val().forwarded {
                self.chosen[only].d.next = self.blank.val();
            } else if self.access.val().forwarded {
                self.chosen[only].d.next = self.updated.val();
            } else if self.late[only].q.val().write
                && self.late[only].q.val().write_slot == self.access.val().read_slot
            {
                self.chosen[only].d.next = self.kept.val();
            } else {
                self.chosen[only].d.next = self.few[only].read_data.val();
            }
            self.fetched.next = self.chosen[only].q.val();
        }
        for only in 0..self.many.len() {
            clock!(self, clock, many[only], stored[only], forwarded[only]);
            self.many[only].read.next = true;
            self.many[only].read_address.next = bit_cast::<20, 10>(self.access.val().read_slot);
            self.many[only].write.next = self.access.val().write;
            self.many[only].write_address.next = bit_cast::<20, 10>(self.access.val().write_slot);
            self.many[only].write_data.next = self.updated.val();
            self.stored[only].d.next = self.access.val().stored;
            self.forwarded[only].d.next = self.access.val().forwarded;
            self.fetched.next = self.blank.val();
            if self.forwarded[only].q.val() {
                self.fetched.next = self.after_update.q.val();
            } else if self.stored[only].q.val() {
                self.fetched.next = self.many[only].read_data.val();
            }
        }
        self.before_update.d.next = self.fetched.val();
        self.held.next = self.before_update.q.val();
        self.after_update.d.next = self.updated.val();
        self.written.next = self.after_update.q.val();
    }
}
