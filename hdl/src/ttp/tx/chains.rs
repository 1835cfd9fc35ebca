use crate::prelude::*;
use crate::stream::Fifo;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

const BACKLOG: usize = 128;
/// Visits that can be under way when the link table is told to pause, with a margin.
const HEADROOM: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    /// Reading the head of the next job's chain.
    Fetch,
    /// Freeing that head.
    First,
    /// Freeing a cell after it.
    Further,
    /// Writing the new head.
    Store,
}

/// Keeps each link's cells in a linked list, and frees them from its head, behind the link table.
///
/// A job takes two cycles and one for each cell. The lists need no reset, since the link table knows
/// when one is empty.
#[derive(Module, Default)]
pub struct Chains {
    pub clock: Signal<In, Domain>,
    pub work: Signal<In, Work>,
    pub has_room: Signal<Out, Bit>,
    /// A chain has a new head.
    pub head: Signal<Out, Head>,
    /// The table has been told the head of every link that has gone back.
    pub settled: Signal<Out, Bit>,
    pub free: Signal<Out, Bit>,
    pub freed_cell: Signal<Out, Cell>,
    /// An event, unless its kind is `Nothing`. Its VC is also that of the cell freed.
    pub notice: Signal<Out, Event>,
    /// The notice is that of a doomed link.
    pub buried: Signal<Out, Bit>,
    /// One more packet has an unknown outcome.
    pub lost: Signal<Out, Bit>,
    backlog: Fifo<Work>,
    heads: Ram<Piece>,
    /// For each cell, the piece that follows it.
    successors: Ram<Piece>,
    phase: Reg<Phase>,
    /// Cells that the job has yet to free.
    left: Reg<Count>,
    unknown: Reg<Count>,
    /// Jobs in the backlog that a link waits for.
    seeks: Reg<Bits<8>>,
    sought: Reg<Bit>,
    no_seeks: Reg<Bit>,
    freeing: Reg<Bit>,
    losing: Reg<Bit>,
    burying: Reg<Bit>,
    latest: Reg<Head>,
    report: Reg<Event>,
    job: Signal<Local, Work>,
    /// The job brings its chain's only piece.
    founds: Signal<Local, Bit>,
    current: Signal<Local, Piece>,
    finishes: Signal<Local, Bit>,
}

impl Chains {
    pub fn new(sizes: &Sizes) -> Self {
        let widths =
            sizes
                .widths()
                .with([("last_cell", 0), ("send", 0), ("doomed", 0), ("rewound", 0)]);
        Self {
            backlog: Fifo::new(BACKLOG, HEADROOM, &widths),
            heads: sizes.ram(sizes.links),
            successors: sizes.ram(sizes.cells),
            left: Reg::no_reset().narrow(sizes.count_bits()),
            unknown: Reg::default().narrow(sizes.count_bits()),
            latest: sizes.stage(),
            report: sizes.stage(),
            ..Self::default()
        }
    }
}

impl Logic for Chains {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, left, unknown, seeks);
        clock!(self, clock, backlog, heads, successors, sought, no_seeks);
        clock!(self, clock, freeing, losing, burying, latest, report);

        self.successors.write.next = self.work.val().append && !self.work.val().was_empty;
        self.successors.write_address.next = bit_cast::<20, 14>(self.work.val().last_cell);
        self.successors.write_data.next.cell = self.work.val().cell;
        self.successors.write_data.next.last_byte = self.work.val().last_byte;
        self.successors.write_data.next.more = self.work.val().more;
        self.backlog.push.next = (self.work.val().append && self.work.val().was_empty)
            || self.work.val().freeing
            || self.work.val().seeking
            || self.work.val().report != EventKind::Nothing;
        self.backlog.item.next = self.work.val();
        self.backlog.commit.next = true;
        self.backlog.restart.next = false;
        self.has_room.next = self.backlog.has_room.val();

        self.job.next = self.backlog.source.data.val();
        self.founds.next = self.job.val().append && self.job.val().was_empty;
        if self.founds.val() {
            self.current.next.cell = self.job.val().cell;
            self.current.next.last_byte = self.job.val().last_byte;
            self.current.next.more = self.job.val().more;
        } else if self.phase.q.val() == Phase::First {
            self.current.next = self.heads.read_data.val();
        } else {
            self.current.next = self.successors.read_data.val();
        }
        self.heads.read.next = true;
        self.heads.read_address.next = bit_cast::<20, 10>(self.job.val().slot);
        self.heads.write.next = false;
        self.heads.write_address.next = bit_cast::<20, 10>(self.job.val().slot);
        self.heads.write_data.next = self.current.val();
        self.successors.read.next = true;
        self.successors.read_address.next = bit_cast::<20, 14>(self.current.val().cell);

        self.finishes.next = false;
        self.freeing.d.next = false;
        self.losing.d.next = false;
        match self.phase.q.val() {
            Phase::Fetch => {
                self.left.d.next = self.job.val().free;
                if self.backlog.source.valid.val() && self.job.val().freeing {
                    self.phase.d.next = Phase::First;
                } else if self.backlog.source.valid.val() {
                    self.heads.write.next = self.founds.val();
                    self.finishes.next = true;
                }
            }
            Phase::First | Phase::Further => {
                self.freeing.d.next = true;
                self.losing.d.next = self.job.val().lost && !self.current.val().more;
                self.left.d.next = self.left.q.val() - 1;
                self.phase.d.next = Phase::Further;
                if self.left.q.val() == 1 {
                    self.phase.d.next = Phase::Store;
                }
            }
            Phase::Store => {
                self.heads.write.next = true;
                self.finishes.next = true;
                self.phase.d.next = Phase::Fetch;
            }
        }
        self.latest.d.next.valid = self.heads.write.val();
        self.latest.d.next.slot = self.job.val().slot;
        self.latest.d.next.cell = self.current.val().cell;
        self.latest.d.next.last_byte = self.current.val().last_byte;
        self.latest.d.next.more = self.current.val().more;

        self.burying.d.next = self.finishes.val() && self.job.val().lost;
        self.report.d.next.kind = EventKind::Nothing;
        self.report.d.next.node = self.job.val().node;
        self.report.d.next.vc = self.job.val().vc;
        self.unknown.d.next = self.unknown.q.val() + (self.losing.q.val() && self.freeing.q.val());
        self.report.d.next.unknown = self.unknown.q.val()
            + (self.losing.q.val() && self.freeing.q.val())
            + self.job.val().lost_partial;
        self.backlog.source.ready.next = self.finishes.val();
        if self.finishes.val() {
            self.report.d.next.kind = self.job.val().report;
            self.losing.d.next = self.job.val().lost_partial;
            self.unknown.d.next = 0.into();
        }

        comment!(
            "These registers are as slow as the way of a head into the table's compare stage."
        );
        self.sought.d.next = self.finishes.val() && self.job.val().seeking;
        if self.work.val().seeking && !self.sought.q.val() {
            self.seeks.d.next = self.seeks.q.val() + 1;
        } else if self.sought.q.val() && !self.work.val().seeking {
            self.seeks.d.next = self.seeks.q.val() - 1;
        }
        self.no_seeks.d.next = !self.seeks.q.val().any() && !self.work.val().seeking;
        self.settled.next = self.no_seeks.q.val() && !self.work.val().seeking;

        self.head.next = self.latest.q.val();
        self.free.next = self.freeing.q.val();
        self.freed_cell.next = self.latest.q.val().cell;
        self.notice.next = self.report.q.val();
        self.buried.next = self.burying.q.val();
        self.lost.next = self.losing.q.val();
    }
}
