use super::{Index, Query};
use crate::memory::types::*;
use crate::prelude::*;
use crate::ttp::types::Sighting;

/// The peers that owe a ledger a response.
///
/// One whose link has died is doomed, and takes no new operation until the last old one has retired.
/// For each, the roster keeps the peer's oldest incarnation of the link that requests have left on:
/// a response that names an older one is for a request of an earlier time. Reset empties it.
#[derive(Module, Default)]
pub struct Roster {
    pub clock: Signal<In, Domain>,
    /// The next operation's peer. Both outputs are combinational.
    pub sought: Signal<In, Node>,
    pub admits: Signal<Out, Bit>,
    pub sought_doomed: Signal<Out, Bit>,
    pub enlist: Signal<In, Bit>,
    pub enlisted: Signal<In, Index>,
    /// The oldest operation's peer.
    pub oldest: Signal<In, Peer>,
    pub oldest_doomed: Signal<Out, Bit>,
    pub condemn: Signal<In, Bit>,
    pub retire: Signal<In, Bit>,
    pub retired: Signal<In, Index>,
    pub query: Signal<In, Query>,
    /// The last query's node and incarnation are good.
    pub trusted: Signal<Out, Bit>,
    pub sighting: Signal<In, Sighting>,
    /// Its node is listed, a cycle later.
    pub awaited: Signal<Out, Bit>,
    /// The places that are taken.
    pub places: Signal<Out, Bits<PEERS>>,
    /// A copy for each that looks a node or an incarnation up.
    sought_nodes: AsyncRam<Node>,
    queried_nodes: AsyncRam<Node>,
    sighted_nodes: AsyncRam<Node>,
    queried_lives: AsyncRam<Life>,
    sighted_lives: AsyncRam<Life>,
    newest: AsyncRam<Index>,
    listed: Reg<Bits<PEERS>>,
    doomed: Reg<Bits<PEERS>>,
    /// Its incarnation is known.
    known: Reg<Bits<PEERS>>,
    sighted: Reg<Sighting>,
    recognised: Reg<Bit>,
    older: Reg<Bit>,
    vouched: Reg<Bit>,
    /// The peers that have had their last operation retired in the last cycle.
    leaving: Reg<Bits<PEERS>>,
    entering: Signal<Local, Bits<PEERS>>,
    staying: Signal<Local, Bits<PEERS>>,
    fallen: Signal<Local, Bits<PEERS>>,
    sighted_flag: Signal<Local, Bits<PEERS>>,
    sought_place: Signal<Local, Bits<20>>,
    queried_place: Signal<Local, Bits<20>>,
    sighted_place: Signal<Local, Bits<20>>,
}

impl Roster {
    pub fn new() -> Self {
        Self {
            sought_nodes: AsyncRam::new(PEERS),
            queried_nodes: AsyncRam::new(PEERS),
            sighted_nodes: AsyncRam::new(PEERS),
            queried_lives: AsyncRam::new(PEERS),
            sighted_lives: AsyncRam::new(PEERS),
            newest: AsyncRam::new(PEERS),
            ..Self::default()
        }
    }
}

impl Logic for Roster {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, listed, doomed, known, vouched);
        clock!(
            self,
            clock,
            sought_nodes,
            queried_nodes,
            sighted_nodes,
            newest
        );
        clock!(
            self,
            clock,
            queried_lives,
            sighted_lives,
            sighted,
            recognised,
            older,
            leaving
        );

        self.sought_place.next = bit_cast::<20, 4>(self.sought.val().get_bits::<4>(0));
        self.sought_nodes.read_address.next = self.sought_place.val();
        self.sought_doomed.next = self.doomed.q.val().get_bit(self.sought_place.val().index());
        self.admits.next = !self.listed.q.val().get_bit(self.sought_place.val().index())
            || (self.sought_nodes.read_data.val() == self.sought.val()
                && !self.sought_doomed.val());
        self.sought_nodes.write.next = self.enlist.val();
        self.sought_nodes.write_address.next = self.sought_place.val();
        self.sought_nodes.write_data.next = self.sought.val();
        self.queried_nodes.write.next = self.enlist.val();
        self.queried_nodes.write_address.next = self.sought_place.val();
        self.queried_nodes.write_data.next = self.sought.val();
        self.sighted_nodes.write.next = self.enlist.val();
        self.sighted_nodes.write_address.next = self.sought_place.val();
        self.sighted_nodes.write_data.next = self.sought.val();
        self.newest.write.next = self.enlist.val();
        self.newest.write_address.next = self.sought_place.val();
        self.newest.write_data.next = self.enlisted.val();
        self.entering.next = 0.into();
        if self.enlist.val() {
            self.entering.next = bits::<PEERS>(1) << self.sought.val().get_bits::<4>(0);
        }

        self.oldest_doomed.next = self.doomed.q.val().get_bit(self.oldest.val().index());
        self.newest.read_address.next = bit_cast::<20, 4>(self.oldest.val());
        self.leaving.d.next = 0.into();
        if self.retire.val() && self.newest.read_data.val() == self.retired.val() {
            self.leaving.d.next = (bits::<PEERS>(1) << self.oldest.val()) & !self.entering.val();
        }
        self.places.next = self.listed.q.val();
        self.staying.next = self.listed.q.val() & !self.leaving.q.val();
        self.listed.d.next = self.staying.val() | self.entering.val();

        self.queried_place.next = bit_cast::<20, 4>(self.query.val().node.get_bits::<4>(0));
        self.queried_nodes.read_address.next = self.queried_place.val();
        self.queried_lives.read_address.next = self.queried_place.val();
        if self.query.val().valid {
            self.vouched.d.next = (self.known.q.val() & !self.doomed.q.val())
                .get_bit(self.queried_place.val().index())
                && self.queried_nodes.read_data.val() == self.query.val().node
                && !(self.query.val().life - self.queried_lives.read_data.val()).get_bit(15);
        }
        self.trusted.next = self.vouched.q.val();

        self.sighted_place.next = bit_cast::<20, 4>(self.sighting.val().node.get_bits::<4>(0));
        self.sighted_nodes.read_address.next = self.sighted_place.val();
        self.sighted_lives.read_address.next = self.sighted_place.val();
        self.sighted.d.next = self.sighting.val();
        self.recognised.d.next = self.sighting.val().valid
            && self
                .listed
                .q
                .val()
                .get_bit(self.sighted_place.val().index())
            && self.sighted_nodes.read_data.val() == self.sighting.val().node;
        self.older.d.next = !self.known.q.val().get_bit(self.sighted_place.val().index())
            || (self.sighting.val().life - self.sighted_lives.read_data.val()).get_bit(15);
        self.awaited.next = self.recognised.q.val();
        self.sighted_flag.next = bits::<PEERS>(1) << self.sighted.q.val().node.get_bits::<4>(0);
        self.sighted_lives.write.next =
            self.recognised.q.val() && self.sighted.q.val().has_life && self.older.q.val();
        self.sighted_lives.write_address.next =
            bit_cast::<20, 4>(self.sighted.q.val().node.get_bits::<4>(0));
        self.sighted_lives.write_data.next = self.sighted.q.val().life;
        self.queried_lives.write.next = self.sighted_lives.write.val();
        self.queried_lives.write_address.next = self.sighted_lives.write_address.val();
        self.queried_lives.write_data.next = self.sighted.q.val().life;
        self.known.d.next = self.known.q.val() & self.staying.val();
        if self.sighted_lives.write.val() {
            self.known.d.next = (self.known.q.val() | self.sighted_flag.val()) & self.staying.val();
        }
        self.fallen.next = self.doomed.q.val();
        if self.recognised.q.val() && self.sighted.q.val().died {
            self.fallen.next = self.fallen.val() | self.sighted_flag.val();
        }
        if self.condemn.val() {
            self.fallen.next = self.fallen.val() | (bits::<PEERS>(1) << self.oldest.val());
        }
        self.doomed.d.next = self.fallen.val() & self.staying.val();
    }
}
