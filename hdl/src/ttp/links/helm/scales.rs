use crate::build::several;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A link's cells, and the port that they count against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Burden {
    pub port: Port,
    pub total: Count,
}

/// Weighs the ports against each other, by the cells that their links hold.
///
/// A visit shows after three cycles, and until then a port that was just chosen counts as loaded.
/// Reset clears the loads.
#[derive(Module, Default)]
pub struct Scales {
    pub clock: Signal<In, Domain>,
    pub up: Signal<In, PortFlags>,
    /// An idle link chooses this port, a cycle before it is `visited`.
    pub claims: Signal<In, Bit>,
    pub claimed: Signal<In, Port>,
    /// A link is visited, and this was its burden. `added` is the new one, a cycle later.
    pub visited: Signal<In, Bit>,
    pub removed: Signal<In, Burden>,
    pub added: Signal<In, Burden>,
    /// The ports that are down, or have more load than one that is up.
    pub outweighed: Signal<Out, PortFlags>,
    /// One that is not, or else port 0.
    pub lightest: Signal<Out, Port>,
    changing: Reg<Bit>,
    former: Reg<Burden>,
    load: Vec<Reg<Count>>,
    heavier: Reg<PortFlags>,
    /// For each of the last three cycles, the port that was chosen.
    recent: Reg<Bits<12>>,
    light: Signal<Local, PortFlags>,
    flags: Signal<Local, PortFlags>,
    rest: Signal<Local, Count>,
}

impl Scales {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            former: sizes.stage(),
            load: several(sizes.ports, |_| Reg::default().narrow(sizes.count_bits())),
            ..Self::default()
        }
    }
}

impl Logic for Scales {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, changing, former, heavier, recent);
        self.changing.d.next = self.visited.val();
        self.former.d.next = self.removed.val();
        self.flags.next = !self.up.val();
        self.recent.d.next = self.recent.q.val() << 4;
        if self.claims.val() {
            self.recent.d.next = (self.recent.q.val() << 4) | (bits::<12>(1) << self.claimed.val());
        }
        self.light.next = !(self.heavier.q.val()
            | self.recent.q.val().get_bits::<4>(0)
            | self.recent.q.val().get_bits::<4>(4)
            | self.recent.q.val().get_bits::<4>(8));
        if !self.light.val().any() {
            self.light.next = !self.heavier.q.val();
        }
        self.lightest.next = 0.into();
        for port in 0..self.load.len() {
            clock!(self, clock, load[port]);
            self.rest.next = self.load[port].q.val();
            if self.changing.q.val() && self.former.q.val().port.index() == port {
                self.rest.next = self.load[port].q.val() - self.former.q.val().total;
            }
            self.load[port].d.next = self.rest.val();
            if self.changing.q.val() && self.added.val().port.index() == port {
                self.load[port].d.next = self.rest.val() + self.added.val().total;
            }
            for other in 0..self.load.len() {
                if other != port
                    && self.up.val().get_bit(other)
                    && self.load[other].q.val() < self.load[port].q.val()
                {
                    self.flags.next = self.flags.val().replace_bit(port, true);
                }
            }
            if self.light.val().get_bit(port) {
                self.lightest.next = bits::<2>(port as u64);
            }
        }
        self.heavier.d.next = self.flags.val();
        self.outweighed.next = !self.light.val();
    }
}
