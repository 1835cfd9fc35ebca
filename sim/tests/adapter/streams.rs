//! The two ends of a stream of frames. What the adapter must ignore is noise.

use std::collections::VecDeque;

use fastrand::Rng;
use ttpgen_sim::harness::{Part, Port};

pub type Frame = Vec<u8>;

struct Signals {
    data: Port,
    keep: Port,
    last: Port,
    valid: Port,
    /// Towards the MAC a stream has `tready`, and from it `tuser`.
    ready: Option<Port>,
    bad: Option<Port>,
}

impl Signals {
    fn new(part: &Part, stream: &str, outbound: bool) -> Self {
        let pin = |signal| part.pin(&format!("{stream}_{signal}"));
        Self {
            data: pin("tdata"),
            keep: pin("tkeep"),
            last: pin("tlast"),
            valid: pin("tvalid"),
            ready: outbound.then(|| pin("tready")),
            bad: (!outbound).then(|| pin("tuser")),
        }
    }

    fn moves(&self) -> bool {
        self.valid.is_high() && self.ready.as_ref().is_none_or(Port::is_high)
    }
}

pub struct Source {
    /// The share of cycles in which a new beat is offered.
    pub pace: f32,
    signals: Signals,
    /// Frames, and whether each is bad.
    queue: VecDeque<(Frame, bool)>,
    offset: usize,
    offering: bool,
}

impl Source {
    pub fn new(part: &Part, stream: &str, outbound: bool) -> Self {
        Self {
            pace: 1.0,
            signals: Signals::new(part, stream, outbound),
            queue: VecDeque::new(),
            offset: 0,
            offering: false,
        }
    }

    pub fn send(&mut self, frames: &[Frame]) {
        (self.queue).extend(frames.iter().map(|frame| (frame.clone(), false)));
    }

    pub fn send_bad(&mut self, frame: Frame) {
        self.queue.push_back((frame, true));
    }

    pub fn waiting(&self) -> usize {
        self.queue.len()
    }

    pub fn is_done(&self) -> bool {
        self.queue.is_empty()
    }

    /// Forgets a frame that it has begun.
    pub fn reset(&mut self) {
        if std::mem::take(&mut self.offset) > 0 {
            self.queue.pop_front();
        }
        self.offering = false;
        self.signals.valid.drive(false);
    }

    pub fn sample(&mut self) {
        if self.signals.moves() {
            self.offering = false;
            self.offset += self.signals.data.bytes();
            if self.offset >= self.queue[0].0.len() {
                self.queue.pop_front();
                self.offset = 0;
            }
        }
    }

    pub fn drive(&mut self, rng: &mut Rng) {
        if self.offering {
            return;
        }
        let width = self.signals.data.bytes();
        let noise = rng.u128(..).to_le_bytes();
        let mut lanes = std::array::from_fn(|lane| noise[lane % noise.len()]);
        let (mut used, mut last, mut is_bad) = (rng.usize(..=width), rng.bool(), rng.bool());
        if let Some((frame, bad)) = self.queue.front().filter(|_| rng.f32() < self.pace) {
            let rest = &frame[self.offset..];
            (used, last) = (rest.len().min(width), rest.len() <= width);
            lanes[..used].copy_from_slice(&rest[..used]);
            is_bad = if last { *bad } else { is_bad };
            self.offering = true;
        }
        self.signals.data.set_lanes(&lanes);
        self.signals.keep.set((1 << used) - 1);
        self.signals.last.drive(last);
        self.signals.valid.drive(self.offering);
        self.signals.bad.iter().for_each(|bad| bad.drive(is_bad));
    }
}

/// Fails on a gap in a frame, a hole in `tkeep`, or a stalled beat that changes.
pub struct Sink {
    /// The share of cycles in which a beat is taken.
    pub pace: f32,
    /// Those that ended as good ones.
    pub frames: Vec<Frame>,
    pub cut_short: usize,
    signals: Signals,
    partial: Frame,
    stalled: Option<([u8; 64], u128, u128)>,
}

impl Sink {
    pub fn new(part: &Part, stream: &str, outbound: bool) -> Self {
        Self {
            pace: 1.0,
            frames: Vec::new(),
            cut_short: 0,
            signals: Signals::new(part, stream, outbound),
            partial: Frame::new(),
            stalled: None,
        }
    }

    pub fn is_mid_frame(&self) -> bool {
        !self.partial.is_empty()
    }

    pub fn reset(&mut self) {
        self.partial.clear();
        self.stalled = None;
    }

    pub fn sample(&mut self) {
        let signals = &self.signals;
        let beat = (signals.data.lanes(), signals.keep.get(), signals.last.get());
        let offered = signals.valid.is_high().then_some(beat);
        assert!(
            offered.is_some() || !self.is_mid_frame(),
            "a gap in a frame"
        );
        assert!(
            self.stalled.is_none() || self.stalled == offered,
            "a stalled beat changed"
        );
        self.stalled = offered.filter(|_| !signals.moves());
        if !signals.moves() {
            return;
        }
        let ((data, keep, last), width) = (beat, signals.data.bytes());
        let used = keep.count_ones() as usize;
        let is_solid = used > 0 && (keep + 1).is_power_of_two();
        assert!(
            is_solid && (last == 1 || used == width),
            "tkeep is {keep:#b}"
        );
        self.partial.extend(&data[..used]);
        if last == 1 {
            let frame = std::mem::take(&mut self.partial);
            match signals.bad.as_ref().is_some_and(Port::is_high) {
                true => self.cut_short += 1,
                false => self.frames.push(frame),
            }
        }
    }

    pub fn drive(&self, rng: &mut Rng) {
        if let Some(ready) = &self.signals.ready {
            ready.drive(rng.f32() < self.pace);
        }
    }
}
