use crate::memory::lanes::Placer;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{Sink, Source, Stage};
use crate::ttp::types::Sighting;

/// Drops the responses to a peer whose links have died, until it opens its request link again.
/// Otherwise what it had asked for would fill the replay buffer, and stop the VC, time after time.
///
/// It also repeats the last failure in that operation's final answer, since the first answers to a
/// peer can be lost with a link that it never saw. Latency 1. Reset forgets both.
#[derive(Module, Default)]
pub struct Censor {
    pub clock: Signal<In, Domain>,
    pub sighting: Signal<In, Sighting>,
    pub parcels: Sink<Parcel>,
    /// One that is dropped passes as an `Answer`, if it has data.
    pub passed: Source<Parcel>,
    /// The last peer to die, for each place. Both copies are the same.
    dead: AsyncRam<Node>,
    sighted_dead: AsyncRam<Node>,
    listed: Reg<Bits<PEERS>>,
    stage: Stage<Parcel>,
    dropped: Reg<Bit>,
    failure: Reg<Parcel>,
    /// The parcel is of that operation.
    tainted: Reg<Bit>,
    sighted: Placer,
    addressed: Placer,
    place: Signal<Local, Peer>,
}

impl Censor {
    pub fn new(has_lanes: bool) -> Self {
        Self {
            sighted: Placer::new(has_lanes),
            addressed: Placer::new(has_lanes),
            dead: AsyncRam::new(PEERS),
            sighted_dead: AsyncRam::new(PEERS),
            stage: Stage::new(),
            ..Self::default()
        }
    }
}

impl Logic for Censor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, listed, dropped, failure, tainted);
        clock!(self, clock, dead, sighted_dead, stage);
        self.sighted.node.next = self.sighting.val().node;
        self.place.next = self.sighted.name.val().get_bits::<4>(0);
        self.dead.write.next = self.sighting.val().valid && self.sighting.val().died;
        self.dead.write_address.next = bit_cast::<20, 4>(self.place.val());
        self.dead.write_data.next = self.sighting.val().node;
        self.sighted_dead.write.next = self.dead.write.val();
        self.sighted_dead.write_address.next = bit_cast::<20, 4>(self.place.val());
        self.sighted_dead.write_data.next = self.sighting.val().node;
        self.sighted_dead.read_address.next = bit_cast::<20, 4>(self.place.val());
        if self.dead.write.val() {
            self.listed.d.next = self.listed.q.val() | (bits::<PEERS>(1) << self.place.val());
        } else if self.sighting.val().opened
            && self.sighted_dead.read_data.val() == self.sighting.val().node
        {
            self.listed.d.next = self.listed.q.val() & !(bits::<PEERS>(1) << self.place.val());
        }

        Sink::<Parcel>::link(&mut self.parcels, &mut self.stage.sink);
        self.addressed.node.next = self.parcels.data.val().node;
        self.dead.read_address.next = bit_cast::<20, 4>(self.addressed.name.val().get_bits::<4>(0));
        if self.stage.loads.val() {
            self.dropped.d.next = self
                .listed
                .q
                .val()
                .get_bit(self.dead.read_address.val().index())
                && self.dead.read_data.val() == self.parcels.data.val().node;
            self.tainted.d.next = self.failure.q.val().more
                && self.failure.q.val().node == self.parcels.data.val().node
                && self.failure.q.val().life == self.parcels.data.val().life
                && self.failure.q.val().tag == self.parcels.data.val().tag;
        }

        Source::<Parcel>::link(&mut self.passed, &mut self.stage.source);
        if self.tainted.q.val() && self.stage.source.data.val().kind == Kind::Answer {
            self.passed.data.next.status = self.failure.q.val().status;
        }
        if self.stage.source.valid.val() {
            if self.tainted.q.val() {
                self.failure.d.next.more = self.stage.source.data.val().more;
            } else if self.stage.source.data.val().kind == Kind::Answer
                && self.stage.source.data.val().more
            {
                self.failure.d.next = self.stage.source.data.val();
            }
        }
        if self.dropped.q.val() {
            self.passed.data.next.kind = Kind::Answer;
            if !self.stage.source.data.val().laden {
                self.passed.valid.next = false;
                self.stage.source.ready.next = true;
            }
        }
    }
}
