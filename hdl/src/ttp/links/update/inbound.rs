use crate::prelude::*;
use crate::ttp::links::entry::Inbound;
use crate::ttp::links::rules::ActionFlags;
use crate::ttp::types::{Frame, Time};

/// Keeps track of the peer's data. Combinational.
#[derive(Module, Default)]
pub struct UpdateInbound {
    pub now: Signal<In, Time>,
    pub frame: Signal<In, Frame>,
    pub action: Signal<In, ActionFlags>,
    pub old: Signal<In, Inbound>,
    pub updated: Signal<Out, Inbound>,
}

impl Logic for UpdateInbound {
    #[hdl_gen]
    fn update(&mut self) {
        self.updated.next = self.old.val();
        if self.action.val().learn || self.action.val().deliver {
            self.updated.next.last_id = self.frame.val().id;
        }
        if self.action.val().deliver {
            self.updated.next.unfinished = self.frame.val().more;
        }
        if self.action.val().deliver && !self.old.val().taken.all() {
            self.updated.next.taken = self.old.val().taken + 1;
        }
        if self.action.val().deliver
            || self.action.val().transmit
            || self.action.val().pay
            || self.action.val().end
        {
            self.updated.next.owed = self.action.val().defer;
        }
        if !self.old.val().owed {
            self.updated.next.owed_since = self.now.val().get_bits::<10>(0);
        }
        if self.action.val().refuse {
            self.updated.next.full = true;
        }
        if self.action.val().deliver || self.action.val().invite {
            self.updated.next.full = false;
        }
        if self.action.val().note_final {
            self.updated.next.final_id = self.frame.val().id.get_bits::<11>(0);
        }
        if self.action.val().start || self.action.val().follow {
            self.updated.next.taken = 0.into();
            self.updated.next.unfinished = false;
            self.updated.next.full = false;
        }
    }
}
