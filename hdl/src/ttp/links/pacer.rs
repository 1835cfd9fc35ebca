use super::column::{Access, Column};
use crate::build::constant;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A link's token bucket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Bucket {
    /// Its own limit, or 0.
    rate: Rate,
    /// Bits that it may send, in two's complement.
    tokens: Bits<32>,
    visited_at: Bits<12>,
    /// The ticks between the last two visits. The next one credits them, to keep paths short.
    interval: Bits<12>,
}

/// The column of the link table that holds each link to its rate.
///
/// A link may send while it is not in debt. The timer scan wakes it, so the bucket holds what the
/// link earns in the scan's slowest round. It keeps step with the other columns, and needs no reset.
#[derive(Module, Default)]
pub struct Pacer {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, Access>,
    pub now: Signal<In, Time>,
    pub limits: Signal<In, Limits>,
    /// The link being compared must wait.
    pub paused: Signal<Out, Bit>,
    /// The visit being updated, and whether it sends `piece`.
    pub request: Signal<In, Request>,
    pub sends: Signal<In, Bit>,
    pub piece: Signal<In, Piece>,
    buckets: Column<Bucket>,
    earned: Reg<Bits<32>>,
    limited: Reg<Bit>,
    full: Reg<Bit>,
    rate: Signal<Local, Rate>,
    tokens: Signal<Local, Bits<32>>,
    burst_shift: Const<Shift>,
    _overhead: usize,
}

impl Pacer {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            buckets: Column::new(sizes),
            earned: Reg::no_reset(),
            burst_shift: constant(clog2(sizes.slowest_scan_ticks)),
            _overhead: sizes.wire_overhead,
            ..Self::default()
        }
    }
}

impl Logic for Pacer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, buckets, earned, limited, full);
        self.buckets.access.next = self.access.val();

        comment!("Compare.");
        self.rate.next = self.buckets.fetched.val().rate;
        if !self.rate.val().any() {
            self.rate.next = self.limits.val().common_rate;
        }
        self.limited.d.next = self.rate.val().any();
        self.paused.next = self.buckets.fetched.val().tokens.get_bit(31);
        self.full.d.next = !self.paused.val()
            && self.buckets.fetched.val().tokens
                >= bit_cast::<32, 17>(self.rate.val()) << self.burst_shift.val();
        self.earned.d.next = self.rate.val().get_bits::<16>(0)
            * bit_cast::<16, 12>(self.buckets.fetched.val().interval);
        if self.rate.val().get_bit(16) {
            self.earned.d.next = (self.rate.val().get_bits::<16>(1)
                * bit_cast::<16, 12>(self.buckets.fetched.val().interval))
                << 1;
        }

        comment!("Update.");
        self.buckets.updated.next = self.buckets.held.val();
        self.buckets.updated.next.visited_at = self.now.val().get_bits::<12>(0);
        if !self.request.val().fresh {
            self.buckets.updated.next.interval =
                self.now.val().get_bits::<12>(0) - self.buckets.held.val().visited_at;
        }
        if self.request.val().cause == Cause::Limit {
            self.buckets.updated.next.rate = self.limits.val().next_rate;
        }
        self.tokens.next = self.buckets.held.val().tokens;
        if !self.full.q.val() {
            self.tokens.next = self.tokens.val() + self.earned.q.val();
        }
        if self.sends.val() {
            self.tokens.next = self.tokens.val()
                - ((bit_cast::<32, 10>(self.piece.val().last_byte) + (1 + self._overhead) as u64)
                    << 3);
        }
        self.buckets.updated.next.tokens = self.tokens.val();
        if !self.limited.q.val() || self.request.val().cause == Cause::Limit {
            self.buckets.updated.next.tokens = 0.into();
        }
    }
}
