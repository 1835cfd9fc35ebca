use ttpgen_spec::link::framed::{CONTROL_DESTINATION, TAG_BYTES, TAG_OFFSET};

use super::format::{TagFields, TagWriter};
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::Image;

/// Cycles without a frame that make an idle line. There are fewer between two frames of a stream.
const IDLE: u64 = 4;
/// Cycles that an ACK or a CF_Update waits for a frame to ride on, or a regular hello for a lull.
const PATIENCE: u64 = 31;
/// An ACK or a CF_Update waits up to this long for a frame that is on its way.
const UTMOST_PATIENCE: u64 = 63;

/// Decides when a control frame goes, and spells out its hello.
///
/// A hello goes on time even under load. Anything else rides on data frames if there are any.
#[derive(Module, Default)]
pub struct Herald {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub down: Signal<In, Bit>,
    pub terms: Signal<In, Terms>,
    pub news: Signal<In, News>,
    pub heard: Signal<In, Bit>,
    pub answer: Signal<In, Bit>,
    pub hello_due: Signal<In, Bit>,
    /// A data frame is on offer.
    pub traffic: Signal<In, Bit>,
    pub lull: Signal<In, Bit>,
    pub wanted: Signal<Out, Bit>,
    /// A control frame starts, with `image` as it is from the next cycle on.
    pub starts: Signal<In, Bit>,
    pub sending: Signal<In, Bit>,
    /// The control frame, without its tag.
    pub image: Signal<Out, Image>,
    writer: TagWriter,
    told: Reg<Terms>,
    told_heard: Reg<Bit>,
    told_rebased: Reg<Bit>,
    owed: Reg<Bit>,
    wanting: Reg<Bit>,
    idle: Reg<Bits<3>>,
    waited: Reg<Bits<6>>,
    fields: Signal<Local, TagFields>,
    patient_news: Signal<Local, Bit>,
    has_waited: Signal<Local, Bit>,
    zeros: Const<TagFields>,
}

impl Logic for Herald {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            told,
            told_heard,
            told_rebased,
            owed,
            wanting,
            idle,
            waited
        );
        if self.traffic.val() || self.sending.val() {
            self.idle.d.next = 0.into();
        } else if self.idle.q.val() != IDLE {
            self.idle.d.next = self.idle.q.val() + 1;
        }
        self.patient_news.next = self.heard.val() && (self.news.val().ack || self.news.val().freed);
        if !self.patient_news.val() && !self.hello_due.val() {
            self.waited.d.next = 0.into();
        } else if self.waited.q.val() != UTMOST_PATIENCE {
            self.waited.d.next = self.waited.q.val() + 1;
        }

        comment!(
            "Our hello is out of date once our terms change, or the peer's counts are taken over."
        );
        if self.answer.val()
            || self.told.q.val() != self.terms.val()
            || (self.news.val().rebased && !self.told_rebased.q.val())
        {
            self.owed.d.next = true;
        }
        self.has_waited.next = self.waited.q.val() == UTMOST_PATIENCE
            || (self.lull.val() && self.waited.q.val() >= PATIENCE);
        self.wanting.d.next = !self.down.val()
            && !self.sending.val()
            && (self.owed.q.val()
                || (self.hello_due.val() && (self.lull.val() || self.waited.q.val() >= PATIENCE))
                || (self.idle.q.val() == IDLE
                    && !self.traffic.val()
                    && ((self.heard.val() && self.news.val().urgent)
                        || (self.patient_news.val() && self.has_waited.val()))));
        self.wanted.next = self.wanting.q.val();
        if self.starts.val() {
            self.told.d.next = self.terms.val();
            self.told_heard.d.next = self.heard.val();
            self.told_rebased.d.next = self.news.val().rebased;
            self.owed.d.next = self.answer.val();
        }

        self.fields.next = self.zeros.val();
        self.fields.next.destination = bits::<48>(CONTROL_DESTINATION);
        self.fields.next.source = self.local_mac.val();
        self.fields.next.heard = self.told_heard.q.val().into();
        self.fields.next.rebased = self.told_rebased.q.val().into();
        self.fields.next.llr = self.told.q.val().llr.into();
        self.fields.next.cbfc = self.told.q.val().cbfc.into();
        self.fields.next.shared = self.told.q.val().shared.into();
        self.fields.next.credit_shift = self.told.q.val().credit_shift;
        self.fields.next.overhead = self.told.q.val().overhead;
        self.fields.next.limit = self.told.q.val().limit;
        self.fields.next.lossless = self.told.q.val().lossless;
        self.writer.fields.next = self.fields.val();
        self.image.next = ((self.writer.image.val() >> (512 - 8 * TAG_OFFSET) as u64)
            << (512 - 8 * TAG_OFFSET) as u64)
            | ((self.writer.image.val() << (8 * (TAG_OFFSET + TAG_BYTES)) as u64)
                >> (8 * TAG_OFFSET) as u64);
    }
}
