use crate::prelude::*;
use crate::stream::Fifo;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

const BACKLOG: usize = 128;
/// Visits that can be under way when the link table is told to pause, with a margin.
const HEADROOM: usize = 16;

/// Keeps each link's cells in a linked list, and walks it as the link table says.
///
/// Appending takes a cycle; sending takes two, and so does each cell freed. The lists need no
/// reset, since the link table knows when one is empty.
#[derive(Module, Default)]
pub struct Chains {
    pub clock: Signal<In, Domain>,
    pub work: Signal<In, Work>,
    pub has_room: Signal<Out, Bit>,
    /// The piece to send, unless it was the one being appended.
    pub send: Signal<Out, Bit>,
    pub piece: Signal<Out, Piece>,
    pub free: Signal<Out, Bit>,
    pub freed_cell: Signal<Out, Cell>,
    pub rewound: Signal<Out, Bit>,
    /// The link that `send` and `rewound` are about.
    pub slot: Signal<Out, Slot>,
    /// An event, unless its kind is `Nothing`. Its VC is also that of the cell freed.
    pub notice: Signal<Out, Event>,
    /// The notice is that of a doomed link.
    pub buried: Signal<Out, Bit>,
    /// One more packet has an unknown outcome.
    pub lost: Signal<Out, Bit>,
    backlog: Fifo<Work>,
    heads: AsyncRam<Piece>,
    tails: AsyncRam<Cell>,
    last_sent: AsyncRam<Cell>,
    /// For each cell, the piece that follows it.
    successors: Ram<Piece>,
    job: Signal<Local, Work>,
    appending: Signal<Local, Bit>,
    finishes: Signal<Local, Bit>,
    new_piece: Signal<Local, Piece>,
    appended: Reg<Bit>,
    /// `successors` shows the piece asked for in the last cycle.
    fetched: Reg<Bit>,
    freed: Reg<Count>,
    unknown: Reg<Count>,
    sending: Reg<Bit>,
    freeing: Reg<Bit>,
    rewinding: Reg<Bit>,
    losing: Reg<Bit>,
    burying: Reg<Bit>,
    chosen: Reg<Piece>,
    chosen_slot: Reg<Slot>,
    report: Reg<Event>,
}

impl Chains {
    pub fn new(sizes: &Sizes) -> Self {
        let widths = sizes.widths();
        Self {
            backlog: Fifo::new(BACKLOG, HEADROOM, &widths),
            heads: AsyncRam::new(sizes.links).fit(&widths),
            tails: AsyncRam::new(sizes.links).narrow(sizes.cell_bits()),
            last_sent: AsyncRam::new(sizes.links).narrow(sizes.cell_bits()),
            successors: Ram::new(sizes.cells).fit(&widths),
            freed: Reg::default().narrow(sizes.count_bits()),
            unknown: Reg::default().narrow(sizes.count_bits()),
            chosen: sizes.stage(),
            chosen_slot: Reg::no_reset().narrow(sizes.slot_bits()),
            report: sizes.stage(),
            ..Self::default()
        }
    }
}

impl Logic for Chains {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, appended, fetched, freed, unknown);
        clock!(self, clock, backlog, heads, tails, last_sent, successors);
        clock!(self, clock, sending, freeing, rewinding, losing, burying);
        clock!(self, clock, chosen, chosen_slot, report);

        self.backlog.push.next = self.work.val().append
            || self.work.val().send
            || self.work.val().freeing
            || self.work.val().rewound
            || self.work.val().report != EventKind::Nothing;
        self.backlog.item.next = self.work.val();
        self.backlog.commit.next = true;
        self.backlog.restart.next = false;
        self.has_room.next = self.backlog.has_room.val();
        self.job.next = self.backlog.source.data.val();

        self.new_piece.next.cell = self.job.val().cell;
        self.new_piece.next.last_byte = self.job.val().last_byte;
        self.new_piece.next.more = self.job.val().more;
        self.appending.next =
            self.backlog.source.valid.val() && self.job.val().append && !self.appended.q.val();
        self.heads.read_address.next = bit_cast::<20, 10>(self.job.val().slot);
        self.heads.write_address.next = bit_cast::<20, 10>(self.job.val().slot);
        self.tails.read_address.next = bit_cast::<20, 10>(self.job.val().slot);
        self.tails.write_address.next = bit_cast::<20, 10>(self.job.val().slot);
        self.last_sent.read_address.next = bit_cast::<20, 10>(self.job.val().slot);
        self.last_sent.write_address.next = bit_cast::<20, 10>(self.job.val().slot);

        self.tails.write.next = self.appending.val();
        self.tails.write_data.next = self.job.val().cell;
        self.successors.write.next = self.appending.val() && !self.job.val().was_empty;
        self.successors.write_address.next = bit_cast::<20, 14>(self.tails.read_data.val());
        self.successors.write_data.next = self.new_piece.val();
        self.successors.read.next = true;
        self.chosen.d.next = self.heads.read_data.val();
        if self.job.val().send {
            self.successors.read_address.next = bit_cast::<20, 14>(self.last_sent.read_data.val());
            if !self.job.val().from_head {
                self.chosen.d.next = self.successors.read_data.val();
            }
        } else {
            self.successors.read_address.next = bit_cast::<20, 14>(self.heads.read_data.val().cell);
        }
        if self.fetched.q.val() {
            self.heads.write.next = !self.job.val().send;
            self.heads.write_data.next = self.successors.read_data.val();
            self.last_sent.write.next = self.job.val().send;
            self.last_sent.write_data.next = self.chosen.d.val().cell;
        } else {
            self.heads.write.next = self.appending.val() && self.job.val().was_empty;
            self.heads.write_data.next = self.new_piece.val();
            self.last_sent.write.next = self.appending.val() && self.job.val().send;
            self.last_sent.write_data.next = self.job.val().cell;
        }

        self.finishes.next = false;
        self.fetched.d.next = false;
        self.sending.d.next = false;
        self.freeing.d.next = false;
        self.losing.d.next = false;
        if self.appending.val() {
            self.appended.d.next = true;
            self.finishes.next = !self.job.val().freeing;
        } else if self.fetched.q.val() {
            self.sending.d.next = self.job.val().send;
            self.finishes.next = self.job.val().send || self.freed.q.val() == self.job.val().free;
        } else if self.backlog.source.valid.val() {
            self.fetched.d.next = self.job.val().send || self.job.val().freeing;
            self.finishes.next = !self.job.val().send && !self.job.val().freeing;
            if self.job.val().freeing {
                self.freeing.d.next = true;
                self.freed.d.next = self.freed.q.val() + 1;
                if self.job.val().lost && !self.heads.read_data.val().more {
                    self.unknown.d.next = self.unknown.q.val() + 1;
                    self.losing.d.next = true;
                }
            }
        }

        self.chosen_slot.d.next = self.job.val().slot;
        self.rewinding.d.next = self.finishes.val() && self.job.val().rewound;
        self.burying.d.next = self.finishes.val() && self.job.val().lost;
        self.report.d.next.kind = EventKind::Nothing;
        self.report.d.next.node = self.job.val().node;
        self.report.d.next.vc = self.job.val().vc;
        self.report.d.next.unknown = self.unknown.q.val() + self.job.val().lost_partial;
        self.backlog.source.ready.next = self.finishes.val();
        if self.finishes.val() {
            self.report.d.next.kind = self.job.val().report;
            self.losing.d.next = self.job.val().lost_partial;
            self.appended.d.next = false;
            self.freed.d.next = 0.into();
            self.unknown.d.next = 0.into();
        }

        self.send.next = self.sending.q.val();
        self.piece.next = self.chosen.q.val();
        self.free.next = self.freeing.q.val();
        self.freed_cell.next = self.chosen.q.val().cell;
        self.rewound.next = self.rewinding.q.val();
        self.slot.next = self.chosen_slot.q.val();
        self.notice.next = self.report.q.val();
        self.buried.next = self.burying.q.val();
        self.lost.next = self.losing.q.val();
    }
}
