use super::reader::Reader;
use super::writer::Writer;
use super::{ReadPort, WritePort};
use crate::build::{constant, several};
use crate::memory::axi::{AxiManager, INCR};
use crate::prelude::*;

/// Shares `m_axi_mem` among its clients. All bursts have one ID, so their responses come in order.
///
/// Reset forgets the bursts under way.
#[derive(Module, Default)]
pub struct MemoryPort<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub reads: Vec<ReadPort<W>>,
    pub writes: Vec<WritePort<W, K>>,
    pub axi: AxiManager<W, K>,
    reader: Reader<W>,
    writer: Writer<W, K>,
    size: Const<Bits<3>>,
}

impl<const W: usize, const K: usize> MemoryPort<W, K> {
    pub fn new(clients: usize) -> Self {
        Self {
            reads: several(clients, |_| ReadPort::default()),
            writes: several(clients, |_| WritePort::default()),
            reader: Reader::new(clients),
            writer: Writer::new(clients),
            size: constant(clog2(K)),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for MemoryPort<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, reader, writer);
        for index in 0..self.reads.len() {
            ReadPort::<W>::link(&mut self.reads[index], &mut self.reader.client[index]);
            WritePort::<W, K>::link(&mut self.writes[index], &mut self.writer.client[index]);
        }

        self.axi.arid.next = 0.into();
        self.axi.araddr.next = self.reader.bursts.data.val().address;
        self.axi.arlen.next = self.reader.bursts.data.val().len;
        self.axi.arsize.next = self.size.val();
        self.axi.arburst.next = INCR.into();
        self.axi.arvalid.next = self.reader.bursts.valid.val();
        self.reader.bursts.ready.next = self.axi.arready.val();
        self.reader.rvalid.next = self.axi.rvalid.val();
        self.reader.rdata.next = self.axi.rdata.val();
        self.reader.rresp.next = self.axi.rresp.val();
        self.reader.rlast.next = self.axi.rlast.val();
        self.axi.rready.next = true;

        self.axi.awid.next = 0.into();
        self.axi.awaddr.next = self.writer.bursts.data.val().address;
        self.axi.awlen.next = self.writer.bursts.data.val().len;
        self.axi.awsize.next = self.size.val();
        self.axi.awburst.next = INCR.into();
        self.axi.awvalid.next = self.writer.bursts.valid.val();
        self.writer.bursts.ready.next = self.axi.awready.val();
        self.axi.wdata.next = self.writer.beats.data.val().data;
        self.axi.wstrb.next = self.writer.beats.data.val().keep;
        self.axi.wlast.next = self.writer.beats.data.val().last;
        self.axi.wvalid.next = self.writer.beats.valid.val();
        self.writer.beats.ready.next = self.axi.wready.val();
        self.writer.bvalid.next = self.axi.bvalid.val();
        self.writer.bresp.next = self.axi.bresp.val();
        self.axi.bready.next = true;
    }
}
