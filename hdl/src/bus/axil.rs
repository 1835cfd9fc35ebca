use crate::prelude::*;

pub type Value = Bits<32>;
pub type RegisterAddress = Bits<16>;

/// An AXI4-Lite subordinate port.
#[derive(LogicInterface, Default)]
pub struct Axil {
    pub awaddr: Signal<In, RegisterAddress>,
    pub awvalid: Signal<In, Bit>,
    pub awready: Signal<Out, Bit>,
    pub wdata: Signal<In, Value>,
    pub wstrb: Signal<In, Bits<4>>,
    pub wvalid: Signal<In, Bit>,
    pub wready: Signal<Out, Bit>,
    pub bresp: Signal<Out, Bits<2>>,
    pub bvalid: Signal<Out, Bit>,
    pub bready: Signal<In, Bit>,
    pub araddr: Signal<In, RegisterAddress>,
    pub arvalid: Signal<In, Bit>,
    pub arready: Signal<Out, Bit>,
    pub rdata: Signal<Out, Value>,
    pub rresp: Signal<Out, Bits<2>>,
    pub rvalid: Signal<Out, Bit>,
    pub rready: Signal<In, Bit>,
}

/// The port that drives an `Axil`.
#[derive(LogicInterface, Default)]
#[join = "Axil"]
pub struct AxilManager {
    pub awaddr: Signal<Out, RegisterAddress>,
    pub awvalid: Signal<Out, Bit>,
    pub awready: Signal<In, Bit>,
    pub wdata: Signal<Out, Value>,
    pub wstrb: Signal<Out, Bits<4>>,
    pub wvalid: Signal<Out, Bit>,
    pub wready: Signal<In, Bit>,
    pub bresp: Signal<In, Bits<2>>,
    pub bvalid: Signal<In, Bit>,
    pub bready: Signal<Out, Bit>,
    pub araddr: Signal<Out, RegisterAddress>,
    pub arvalid: Signal<Out, Bit>,
    pub arready: Signal<In, Bit>,
    pub rdata: Signal<In, Value>,
    pub rresp: Signal<In, Bits<2>>,
    pub rvalid: Signal<In, Bit>,
    pub rready: Signal<Out, Bit>,
}

/// The access that the register pages see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Bus {
    pub address: RegisterAddress,
    /// High for one cycle.
    pub write: Bit,
    pub data: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Idle,
    /// The pages decode the address.
    Decode,
    Fetch,
    Accept,
    Store,
    Settle,
    Respond,
}

/// Serves AXI4-Lite, one access at a time, from registers only.
///
/// A write first reads, so that bytes without a strobe keep their value. An address with no
/// register reads as 0 and ignores writes. Reset drops the access under way.
#[derive(Module, Default)]
pub struct AxilBridge {
    pub clock: Signal<In, Domain>,
    pub axil: Axil,
    pub bus: Signal<Out, Bus>,
    pub read_data: Signal<In, Value>,
    /// `read_data` is not there yet, or the last write has not taken effect.
    pub busy: Signal<In, Bit>,
    phase: Reg<Phase>,
    writing: Reg<Bit>,
    address: Reg<RegisterAddress>,
    data: Reg<Value>,
    written_bits: Signal<Local, Value>,
}

impl Logic for AxilBridge {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, writing, address, data);
        self.bus.next.address = self.address.q.val();
        self.bus.next.write = self.phase.q.val() == Phase::Store;
        self.bus.next.data = self.data.q.val();
        self.axil.awready.next = self.phase.q.val() == Phase::Accept && self.writing.q.val();
        self.axil.wready.next = self.axil.awready.val();
        self.axil.arready.next = self.phase.q.val() == Phase::Accept && !self.writing.q.val();
        self.axil.bvalid.next = self.phase.q.val() == Phase::Respond && self.writing.q.val();
        self.axil.rvalid.next = self.phase.q.val() == Phase::Respond && !self.writing.q.val();
        self.axil.bresp.next = 0.into();
        self.axil.rresp.next = 0.into();
        self.axil.rdata.next = self.data.q.val();

        self.written_bits.next = 0.into();
        for place in 0..32 {
            self.written_bits.next = self
                .written_bits
                .val()
                .replace_bit(place, self.axil.wstrb.val().get_bit(place >> 3));
        }
        match self.phase.q.val() {
            Phase::Idle => {
                comment!("Reads and writes take turns when both wait.");
                if self.axil.awvalid.val()
                    && self.axil.wvalid.val()
                    && !(self.axil.arvalid.val() && self.writing.q.val())
                {
                    self.writing.d.next = true;
                    self.address.d.next = (self.axil.awaddr.val() >> 2) << 2;
                    self.phase.d.next = Phase::Decode;
                } else if self.axil.arvalid.val() {
                    self.writing.d.next = false;
                    self.address.d.next = (self.axil.araddr.val() >> 2) << 2;
                    self.phase.d.next = Phase::Decode;
                }
            }
            Phase::Decode => self.phase.d.next = Phase::Fetch,
            Phase::Fetch => {
                self.data.d.next = self.read_data.val();
                if !self.busy.val() {
                    self.phase.d.next = Phase::Accept;
                }
            }
            Phase::Accept => {
                self.phase.d.next = Phase::Respond;
                if self.writing.q.val() {
                    self.data.d.next = (self.axil.wdata.val() & self.written_bits.val())
                        | (self.data.q.val() & !self.written_bits.val());
                    self.phase.d.next = Phase::Store;
                }
            }
            Phase::Store => self.phase.d.next = Phase::Settle,
            Phase::Settle => {
                if !self.busy.val() {
                    self.phase.d.next = Phase::Respond;
                }
            }
            Phase::Respond => {
                if (self.axil.bvalid.val() && self.axil.bready.val())
                    || (self.axil.rvalid.val() && self.axil.rready.val())
                {
                    self.phase.d.next = Phase::Idle;
                }
            }
        }
    }
}
