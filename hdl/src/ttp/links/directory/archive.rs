use super::fold::Fold;
use crate::build::constant;
use crate::prelude::*;
use crate::stream::Address;
use crate::ttp::links::entry::{Session, Timer};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// What is kept of a link that closed in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Keepsake {
    pub ticket: Bit,
    pub node: Node,
    pub vc: Vc,
    pub old_life: Life,
    pub old_peer_life: Life,
    pub old_base: Level,
}

/// Keeps the tickets of links that have left the table, one to a line. A new one displaces the old.
///
/// Latency 1. The directory looks nothing up in a cycle in which it takes or files a ticket. After
/// reset it clears a line in each cycle, and meanwhile keeps nothing.
#[derive(Module, Default)]
pub struct Archive {
    pub clock: Signal<In, Domain>,
    pub sought: Signal<In, Key>,
    /// What there is for the link sought in the last cycle.
    pub found: Signal<Out, Keepsake>,
    /// Forgets that, so that a ticket serves once.
    pub take: Signal<In, Bit>,
    /// This entry leaves the table.
    pub file: Signal<In, Bit>,
    pub session: Signal<In, Session>,
    pub timer: Signal<In, Timer>,
    lines: Ram<Keepsake>,
    sought_line: Fold,
    filed_line: Fold,
    key: Reg<Key>,
    line: Reg<Address>,
    uncleared: Reg<Address>,
    dirty: Reg<Bit>,
    /// The line was read after the last had been cleared.
    trusted: Reg<Bit>,
    /// Keeps the VCs of neighbouring nodes apart.
    vc_shift: Const<Shift>,
}

impl Archive {
    pub fn new(sizes: &Sizes) -> Self {
        let bits = clog2(sizes.tickets).max(Vc::BITS);
        Self {
            lines: Ram::new(1 << bits),
            sought_line: Fold::new(bits),
            filed_line: Fold::new(bits),
            key: Reg::no_reset(),
            line: Reg::no_reset().narrow(bits),
            uncleared: Reg::reset_to(((1usize << bits) - 1).to_bits()).narrow(bits),
            dirty: Reg::reset_to(true),
            vc_shift: constant(bits - Vc::BITS),
            ..Self::default()
        }
    }
}

impl Logic for Archive {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, uncleared, dirty);
        clock!(self, clock, lines, key, line, trusted);
        self.sought_line.node.next = self.sought.val().node
            ^ (bit_cast::<24, 2>(self.sought.val().vc) << self.vc_shift.val());
        self.filed_line.node.next = self.session.val().node
            ^ (bit_cast::<24, 2>(self.session.val().vc) << self.vc_shift.val());
        self.key.d.next = self.sought.val();
        self.line.d.next = self.sought_line.folded.val().get_bits::<20>(0);
        self.trusted.d.next = !self.dirty.q.val();
        self.lines.read.next = true;
        self.lines.read_address.next = self.sought_line.folded.val().get_bits::<20>(0);
        self.found.next = self.lines.read_data.val();
        self.found.next.ticket = self.trusted.q.val()
            && self.lines.read_data.val().ticket
            && self.lines.read_data.val().node == self.key.q.val().node
            && self.lines.read_data.val().vc == self.key.q.val().vc;

        self.lines.write_data.next.node = self.session.val().node;
        self.lines.write_data.next.vc = self.session.val().vc;
        self.lines.write_data.next.old_life = self.session.val().life;
        self.lines.write_data.next.old_peer_life = self.session.val().peer_life;
        self.lines.write_data.next.old_base = self.timer.val().base;
        self.lines.write_data.next.ticket = false;
        if self.dirty.q.val() {
            self.lines.write.next = true;
            self.lines.write_address.next = self.uncleared.q.val();
            self.uncleared.d.next = self.uncleared.q.val() - 1;
            self.dirty.d.next = self.uncleared.q.val().any();
        } else if self.take.val() {
            self.lines.write.next = self.found.val().ticket;
            self.lines.write_address.next = self.line.q.val();
        } else {
            self.lines.write.next = self.file.val() && self.session.val().ticket;
            self.lines.write_address.next = self.filed_line.folded.val().get_bits::<20>(0);
            self.lines.write_data.next.ticket = true;
        }
    }
}
