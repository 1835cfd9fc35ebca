//! The switch port that leads to one core.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::pacer::Pacer;
use super::switch::Buffer;
use crate::node::Beat;

/// What the MAC leaves in the spare lanes of a last beat.
const FILLER: u8 = 0xa5;

/// A frame, which may start to arrive while it is still being sent.
#[derive(Default)]
pub(super) struct Transit {
    pub bytes: Vec<u8>,
    pub whole: bool,
    /// Its FCS is wrong.
    pub bad: bool,
}

impl Transit {
    /// Ends it as a MAC does when it runs dry: with a bad FCS.
    pub fn abandon(&mut self) {
        self.bytes.push(0);
        (self.whole, self.bad) = (true, true);
    }
}

pub(super) struct Arrival {
    pub frame: Rc<RefCell<Transit>>,
    pub due: u64,
    /// The cycle after which the switch has no more room for it.
    pub expires: u64,
    pub flipped_bit: Option<usize>,
}

pub(super) struct Inbox {
    /// Where frames wait once they are due, in a switch that stores them.
    pub buffer: Option<Buffer>,
    /// Frames lost because they waited too long.
    expired: u64,
    queue: VecDeque<Arrival>,
    /// The frame that is arriving, and how much of it has.
    current: Option<(Arrival, usize)>,
    pub pacer: Pacer,
    /// After so many beats, each frame pauses for so many cycles.
    pub pause: (usize, u64),
    width: usize,
}

impl Inbox {
    pub fn new(pacer: Pacer, width: usize) -> Self {
        Self {
            buffer: None,
            expired: 0,
            queue: VecDeque::new(),
            current: None,
            pacer,
            pause: (0, 0),
            width,
        }
    }

    pub fn push(&mut self, arrival: Arrival) {
        let place = self
            .queue
            .partition_point(|earlier| earlier.due <= arrival.due);
        self.queue.insert(place, arrival);
    }

    /// Forgets the frames that have not begun to arrive.
    pub fn clear(&mut self) {
        self.queue.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.current.is_none() && self.queue.is_empty() && self.buffer.iter().all(Buffer::is_empty)
    }

    /// Frames lost because the queue was too long.
    pub fn overflows(&self) -> u64 {
        self.expired + self.buffer.as_ref().map_or(0, |it| it.counts.dropped)
    }

    /// The beat that arrives in this cycle, and whether it ends a bad frame.
    #[inline]
    pub fn next(&mut self, cycle: u64) -> Option<(Beat, bool)> {
        self.pacer.end_cycle();
        if let Some(buffer) = &mut self.buffer {
            while let Some(arrival) = self.queue.pop_front_if(|arrival| arrival.due <= cycle) {
                buffer.admit(arrival);
            }
            if self.current.is_none() && self.pacer.is_ready() {
                self.current = Some((buffer.release()?, 0));
            }
        }
        if !self.pacer.is_ready() {
            return None;
        }
        while self.current.is_none() {
            let arrival = self.queue.pop_front_if(|arrival| arrival.due <= cycle)?;
            if cycle > arrival.expires {
                self.expired += 1;
            } else {
                self.current = Some((arrival, 0));
            }
        }
        let (arrival, offset) = self.current.as_mut()?;
        let (beat, bad) = arrival.beat_at(*offset, self.width)?;
        *offset += self.width;
        self.pacer.carry(beat.len(), beat.last);
        if beat.last {
            self.current = None;
        } else if *offset == self.pause.0 * self.width {
            self.pacer.hold(self.pause.1);
        }
        Some((beat, bad))
    }
}

impl Arrival {
    /// A frame that no core sent.
    pub fn injected(bytes: Vec<u8>, bad: bool, due: u64) -> Self {
        let whole = true;
        Self {
            frame: Rc::new(RefCell::new(Transit { bytes, whole, bad })),
            due,
            expires: u64::MAX,
            flipped_bit: None,
        }
    }

    /// `None` if the sender has not got that far.
    fn beat_at(&self, offset: usize, width: usize) -> Option<(Beat, bool)> {
        let frame = self.frame.borrow();
        let rest = &frame.bytes[offset..];
        let last = frame.whole && rest.len() <= width;
        let mut beat = Beat::new(if last { rest } else { rest.get(..width)? }, last, FILLER);
        if let Some(bit) = self
            .flipped_bit
            .filter(|bit| bit / 8 / width == offset / width)
        {
            beat.flip(bit / 8 - offset, 1 << (bit % 8));
        }
        Some((beat, last && (frame.bad || self.flipped_bit.is_some())))
    }
}
