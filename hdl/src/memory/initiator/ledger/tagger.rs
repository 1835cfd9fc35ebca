use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{LANE_MASK, MAX_NODES};

use super::{Book, Entry, Serial};
use crate::build::constant;
use crate::memory::types::*;
use crate::network::host_mask;
use crate::prelude::*;
use crate::stream::{Sink, Source, Stage};

/// Gives each record its operation's tag. From the first that is an `Answer`, or whose peer has
/// failed, the records of an operation are not sent: they pass as `Answer`s if they have data.
/// But one that has begun is always ended, if need be by a `Notice`: the answer shows that it is over.
///
/// Latency 2; a record every other cycle. `parcels.ready` comes from registers. Reset restarts the tags.
#[derive(Module, Default)]
pub struct Tagger {
    pub clock: Signal<In, Domain>,
    pub parcels: Sink<Parcel>,
    pub records: Source<Parcel>,
    /// An operation could open for the node in `entry`, and that node has failed.
    pub admitted: Signal<In, Bit>,
    pub doomed: Signal<In, Bit>,
    /// Take none in this cycle.
    pub held: Signal<In, Bit>,
    /// The newest operation, whether it has had a record, and what is to be kept of it.
    pub tail: Signal<Out, Serial>,
    pub open: Signal<Out, Bit>,
    pub entry: Signal<Out, Entry>,
    /// Its first record is taken, and its last.
    pub opens: Signal<Out, Bit>,
    pub closes: Signal<Out, Bit>,
    serial: Reg<Serial>,
    midway: Reg<Bit>,
    /// The parcel was on offer in the last cycle, and could have gone.
    cleared: Reg<Bit>,
    failed: Reg<Bit>,
    /// The operation's first record was sent, and its first failure here.
    begun: Reg<Bit>,
    status: Reg<Status>,
    exit: Stage<Parcel>,
    takes: Signal<Local, Bit>,
    book: Const<Tag>,
    node_mask: Const<Node>,
}

impl Tagger {
    pub fn new(book: Book, config: &Config) -> Self {
        Self {
            exit: Stage::new(),
            book: constant((book as usize) << Serial::BITS),
            node_mask: match config.is_udp() {
                true => host_mask(config),
                false => Const::new(node_bits(book, config)),
            },
            ..Self::default()
        }
    }
}

/// The bits of a node that the transport tells apart, and a lane only where the slicer chose it.
fn node_bits(book: Book, config: &Config) -> Node {
    let lane = bits(LANE_MASK);
    let peer = match (config.is_compact(), config.is_fabric()) {
        (true, _) => (MAX_NODES - 1).to_bits(),
        (_, true) => !lane,
        _ => Node::mask(),
    };
    match book.is_striped(config) {
        true => peer | lane,
        false => peer,
    }
}

impl Logic for Tagger {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, serial, midway, begun, status);
        clock!(self, clock, cleared, failed, exit);
        self.tail.next = self.serial.q.val();
        self.open.next = self.midway.q.val();
        self.takes.next = self.cleared.q.val() && self.exit.sink.ready.val() && !self.held.val();
        self.parcels.ready.next = self.takes.val();
        self.opens.next = self.takes.val() && !self.midway.q.val();
        self.closes.next = self.takes.val() && !self.parcels.data.val().more;
        self.cleared.d.next = self.parcels.valid.val()
            && !self.takes.val()
            && (self.midway.q.val() || self.admitted.val());
        self.failed.d.next = self.doomed.val();

        self.entry.next.node = self.parcels.data.val().node & self.node_mask.val();
        if self.midway.q.val() && self.status.q.val() != Status::Done {
            self.entry.next.status = self.status.q.val();
        } else if self.parcels.data.val().kind == Kind::Answer {
            self.entry.next.status = self.parcels.data.val().status;
        } else if self.midway.q.val() && self.failed.q.val() {
            self.entry.next.status = Status::Unknown;
        } else {
            self.entry.next.status = Status::Done;
        }
        self.entry.next.unsent = self.parcels.data.val().kind == Kind::Answer
            || (self.midway.q.val()
                && (self.status.q.val() != Status::Done || self.failed.q.val()));
        self.exit.sink.data.next = self.parcels.data.val();
        if self.midway.q.val() && self.begun.q.val() && !self.parcels.data.val().more {
            if self.parcels.data.val().kind != Kind::Answer {
                self.entry.next.unsent = false;
            } else if !self.parcels.data.val().laden {
                self.entry.next.unsent = false;
                self.exit.sink.data.next.kind = Kind::Notice;
                self.exit.sink.data.next.full = false;
            }
        }
        if self.takes.val() {
            self.midway.d.next = self.parcels.data.val().more;
            self.status.d.next = self.entry.val().status;
        }
        if self.opens.val() {
            self.begun.d.next = !self.entry.val().unsent;
        }
        if self.closes.val() {
            self.serial.d.next = self.serial.q.val() + 1;
        }

        self.exit.sink.data.next.node = self.entry.val().node;
        self.exit.sink.data.next.tag = self.book.val() | bit_cast::<30, 28>(self.serial.q.val());
        if self.entry.val().unsent {
            self.exit.sink.data.next.kind = Kind::Answer;
        }
        self.exit.sink.valid.next = self.takes.val();
        Source::<Parcel>::link(&mut self.records, &mut self.exit.source);
        if self.exit.source.data.val().kind == Kind::Answer && !self.exit.source.data.val().laden {
            self.records.valid.next = false;
            self.exit.source.ready.next = true;
        }
    }
}
