//! One link's pieces, from the user's call to their ACK: go-back-N under a window that adapts.
//!
//! A host can flood a small receive buffer, and every frame after a loss is wasted. So the window
//! grows while ACKs come, and halves on a NACK or a NACK_FULL.

use std::collections::VecDeque;
use std::time::Duration;

use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

const FIRST_WINDOW: usize = 4;
const SMALLEST_WINDOW: usize = 2;

pub struct Stored {
    pub data: Box<[u8]>,
    pub more: bool,
}

#[derive(Default)]
pub struct Outbound {
    queue: VecDeque<Stored>,
    /// Once a close has begun, how many of the pieces belong to this life.
    sealed: Option<usize>,
    flight: Flight,
}

/// What one life knows of the queue. Places count from its front.
#[derive(Default)]
struct Flight {
    oldest_id: u32,
    sent: usize,
    cursor: usize,
    window: usize,
    /// The window doubles in each round trip up to this, and then grows by one.
    threshold: usize,
    acks_toward_growth: usize,
    went_back_to: Option<u32>,
    throttled: bool,
    /// The place and time of a piece that was sent only once, and so can time a round trip.
    timed: Option<(usize, Duration)>,
}

impl Outbound {
    pub fn push(&mut self, packet: &[u8]) {
        let mut pieces = packet.chunks(MAX_PAYLOAD_BYTES).peekable();
        while let Some(piece) = pieces.next() {
            let (data, more) = (piece.into(), pieces.peek().is_some());
            self.queue.push_back(Stored { data, more });
        }
    }

    /// Pieces held, for this life and the next.
    pub fn len(&self) -> usize {
        self.queue.len()
    }

    /// Pieces that this life has yet to see acknowledged.
    pub fn owed(&self) -> usize {
        self.sealed.unwrap_or(self.queue.len())
    }

    pub fn in_flight(&self) -> usize {
        self.flight.sent
    }

    pub fn oldest_id(&self) -> u32 {
        self.flight.oldest_id
    }

    /// The ID that follows this life's last piece.
    pub fn end_id(&self) -> u32 {
        self.flight.oldest_id.wrapping_add(self.owed() as u32)
    }

    pub fn is_sealed(&self) -> bool {
        self.sealed.is_some()
    }

    pub fn is_throttled(&self) -> bool {
        self.flight.throttled
    }

    /// Makes later packets wait for the next life.
    pub fn seal(&mut self) {
        self.sealed = Some(self.owed());
    }

    pub fn begin_life(&mut self, first_id: u32) {
        self.flight = Flight {
            oldest_id: first_id,
            window: FIRST_WINDOW,
            threshold: usize::MAX,
            ..Flight::default()
        };
    }

    /// Returns how many packets are lost. If one is, so are all after it, or there would be a gap.
    pub fn end_life(&mut self, lose_all: bool) -> usize {
        let loses = lose_all || self.owed() > 0;
        (self.sealed, self.flight) = (None, Flight::default());
        let lost = if loses { self.queue.len() } else { 0 };
        self.queue.drain(..lost).filter(|piece| !piece.more).count()
    }

    pub fn may_send(&self, max_window: usize) -> bool {
        self.flight.cursor < self.owed().min(self.flight.window).min(max_window)
    }

    /// The next piece for the wire, its ID, and whether it has been sent before.
    pub fn next(&mut self, now: Duration) -> (&Stored, u32, bool) {
        let flight = &mut self.flight;
        let place = flight.cursor;
        let is_replay = place < flight.sent;
        flight.cursor += 1;
        if !is_replay {
            flight.sent += 1;
            flight.timed.get_or_insert((place, now));
        }
        let id = flight.oldest_id.wrapping_add(place as u32);
        (&self.queue[place], id, is_replay)
    }

    /// How many pieces come before `id`, if it is outstanding or the next to be sent.
    pub fn before(&self, id: u32) -> Option<usize> {
        Some(id.wrapping_sub(self.flight.oldest_id) as usize).filter(|&n| n <= self.flight.sent)
    }

    /// Lets the oldest pieces go. Returns when the timed one was sent, if it is among them.
    pub fn free(&mut self, pieces: usize, max_window: usize) -> Option<Duration> {
        self.queue.drain(..pieces);
        self.sealed = self.sealed.map(|sealed| sealed - pieces);
        let flight = &mut self.flight;
        flight.oldest_id = flight.oldest_id.wrapping_add(pieces as u32);
        flight.sent -= pieces;
        flight.cursor = flight.cursor.saturating_sub(pieces);
        if flight.throttled {
            flight.resume();
        } else {
            flight.grow(pieces, max_window);
        }
        let (place, sent_at) = flight.timed?;
        flight.timed = place.checked_sub(pieces).map(|place| (place, sent_at));
        flight.timed.is_none().then_some(sent_at)
    }

    /// Goes back once for each ID and timeout (D8), and whenever a full receiver calls.
    pub fn nacked(&mut self) {
        let flight = &mut self.flight;
        if flight.throttled {
            flight.resume();
        } else if flight.went_back_to != Some(flight.oldest_id) {
            flight.halve();
            flight.go_back(flight.threshold);
        }
    }

    /// Sends nothing until the receiver calls, but for one piece at each timeout.
    pub fn throttle(&mut self) {
        if !self.flight.throttled {
            self.flight.halve();
        }
        self.flight.throttled = true;
        self.flight.go_back(0);
    }

    pub fn timed_out(&mut self) {
        if self.flight.window > 1 {
            self.flight.halve();
        }
        self.flight.go_back(1);
        self.flight.went_back_to = None;
    }
}

impl Flight {
    fn grow(&mut self, acknowledged: usize, max_window: usize) {
        if self.window < self.threshold {
            self.window = self.threshold.min(self.window + acknowledged);
        } else {
            self.acks_toward_growth += acknowledged;
            if self.acks_toward_growth >= self.window {
                (self.window, self.acks_toward_growth) = (self.window + 1, 0);
            }
        }
        self.window = self.window.min(max_window);
    }

    fn halve(&mut self) {
        self.threshold = SMALLEST_WINDOW.max(self.window / 2);
    }

    fn go_back(&mut self, window: usize) {
        (self.cursor, self.window, self.timed) = (0, window, None);
        self.went_back_to = Some(self.oldest_id);
    }

    fn resume(&mut self) {
        self.throttled = false;
        self.go_back(self.threshold);
    }
}
