use super::burster::{Burst, Burster};
use super::{Extent, ReadPort};
use crate::build::several;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// The read channels of `m_axi_mem`. Its clients have room for all that they ask for, so it never
/// stalls a response.
///
/// A beat reaches its client a cycle after it has come. Reset forgets the bursts under way.
#[derive(Module, Default)]
pub struct Reader<const W: usize> {
    pub clock: Signal<In, Domain>,
    pub client: Vec<ReadPort<W>>,
    pub bursts: Source<Burst>,
    pub rvalid: Signal<In, Bit>,
    pub rdata: Signal<In, Bits<W>>,
    pub rresp: Signal<In, Bits<2>>,
    pub rlast: Signal<In, Bit>,
    burster: Burster,
    valid: Reg<Bit>,
    data: Reg<Bits<W>>,
    last: Reg<Bit>,
    failed: Reg<Bit>,
    /// An earlier beat of the extent has failed.
    tainted: Reg<Bit>,
    ends: Signal<Local, Bit>,
}

impl<const W: usize> Reader<W> {
    pub fn new(clients: usize) -> Self {
        Self {
            client: several(clients, |_| ReadPort::default()),
            burster: Burster::new(clients, W / 8),
            data: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const W: usize> Logic for Reader<W> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tainted);
        clock!(self, clock, burster, valid, data, last, failed);
        Source::<Burst>::link(&mut self.bursts, &mut self.burster.bursts);
        self.valid.d.next = self.rvalid.val();
        self.data.d.next = self.rdata.val();
        self.last.d.next = self.rvalid.val() && self.rlast.val();
        self.failed.d.next = self.rvalid.val() && self.rresp.val().get_bit(1);

        self.burster.orders.ready.next = self.last.q.val();
        self.burster.ended.next = self.last.q.val() && self.burster.orders.valid.val();
        self.ends.next = self.last.q.val() && self.burster.orders.data.val().last;
        self.tainted.d.next = (self.tainted.q.val() || self.failed.q.val()) && !self.ends.val();
        for index in 0..self.client.len() {
            Sink::<Extent>::link(
                &mut self.client[index].extents,
                &mut self.burster.extents[index],
            );
            self.client[index].loaded.next.valid = self.valid.q.val()
                && self.burster.orders.valid.val()
                && self.burster.orders.data.val().client.index() == index;
            self.client[index].loaded.next.data = self.data.q.val();
            self.client[index].loaded.next.mark = self.burster.orders.data.val().mark;
            self.client[index].loaded.next.last = self.ends.val();
            self.client[index].loaded.next.fault = self.tainted.q.val() || self.failed.q.val();
        }
    }
}
