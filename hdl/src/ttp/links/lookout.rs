use crate::prelude::*;
use crate::ttp::types::*;

/// Chooses the key of the dispatcher's next request a cycle ahead, so that the look-up starts from a
/// register.
///
/// A command gives no notice, and so counts a cycle late. Reset withdraws it.
#[derive(Module, Default)]
pub struct Lookout {
    pub clock: Signal<In, Domain>,
    pub frame: Signal<In, Forecast>,
    pub append: Signal<In, Forecast>,
    pub command: Signal<In, Command>,
    pub command_waits: Signal<In, Bit>,
    /// That command may be taken, and is.
    pub commanded: Signal<Out, Bit>,
    pub command_taken: Signal<In, Bit>,
    pub key: Signal<Out, Key>,
    chosen: Reg<Key>,
    noticed: Reg<Bit>,
}

impl Lookout {
    pub fn new() -> Self {
        Self {
            chosen: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for Lookout {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, chosen, noticed);
        self.noticed.d.next = self.command_waits.val() && !self.command_taken.val();
        self.chosen.d.next.node = self.append.val().node;
        self.chosen.d.next.vc = self.append.val().vc;
        if self.frame.val().valid {
            self.chosen.d.next.node = self.frame.val().node;
            self.chosen.d.next.vc = self.frame.val().vc;
        } else if self.noticed.d.val() {
            self.chosen.d.next.node = self.command.val().node;
            self.chosen.d.next.vc = self.command.val().vc;
        }
        self.commanded.next = self.noticed.q.val();
        self.key.next = self.chosen.q.val();
    }
}
