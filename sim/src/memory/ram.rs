//! An AXI4 memory on `m_axi_mem`.
//!
//! It orders no more than AXI demands: a write takes effect when its B is offered, and each beat
//! of a read takes its data when it is offered.

use std::collections::VecDeque;
use std::ops::Range;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::channel::{Channels, ReadBeat, Reply, WriteBeat, noise};
use super::checker::Checker;
use super::{Burst, BurstKind, Paces, Response, Sparse};
use crate::model::Pins;
use crate::node::low_lanes;

/// When a memory is ready for a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    /// Always, however many are under way.
    #[default]
    Pipelined,
    /// Only with no other read or write under way. It takes data only after its address.
    OneAtATime,
    /// It takes a write's address only while data is offered, and data only after its address.
    Together,
}

/// A burst whose address the memory has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub is_write: bool,
    pub burst: Burst,
    pub cycle: u64,
}

pub struct Ram {
    pub bytes: Sparse,
    pub paces: Paces,
    pub manner: Manner,
    /// Cycles added before a read's first beat. With 0, it comes in the cycle after AR.
    pub read_latency: u64,
    /// Cycles added before B. With 0, it comes in the cycle after the last beat.
    pub write_latency: u64,
    /// It takes and offers nothing new.
    pub stopped: bool,
    /// A beat that touches these gives SLVERR: it is not written, or it reads as noise.
    pub faulty: Vec<Range<u64>>,
    /// Read bursts so far.
    pub reads: u64,
    /// Write bursts so far.
    pub writes: u64,
    /// Every burst, while this is `Some`.
    pub log: Option<Vec<Touch>>,
    under_way: UnderWay,
    port: Channels,
    checker: Checker,
}

#[derive(Default)]
struct UnderWay {
    /// With the cycle of each address.
    reads: VecDeque<(Burst, u64)>,
    beats_read: usize,
    writes: VecDeque<(Burst, u64)>,
    /// With the cycle of each.
    beats: VecDeque<(WriteBeat, u64)>,
    /// The beats that `writes` still lack.
    beats_owed: isize,
}

impl Ram {
    pub(super) fn new(pins: &Pins) -> Result<Self> {
        Ok(Self {
            bytes: Sparse::default(),
            paces: Paces::default(),
            manner: Manner::default(),
            read_latency: 0,
            write_latency: 0,
            stopped: false,
            faulty: Vec::new(),
            reads: 0,
            writes: 0,
            log: None,
            under_way: UnderWay::default(),
            port: Channels::new(pins, "m_axi_mem")?,
            checker: Checker::default(),
        })
    }

    /// Whether no burst is under way.
    pub fn is_idle(&self) -> bool {
        let UnderWay {
            reads,
            writes,
            beats,
            ..
        } = &self.under_way;
        reads.is_empty() && writes.is_empty() && beats.is_empty()
    }

    pub(super) fn reset(&mut self) {
        (self.under_way, self.checker) = Default::default();
        self.port.b.valid.drive(false);
        self.port.r.valid.drive(false);
    }

    pub(super) fn drive(&mut self, cycle: u64, rng: &mut Rng) {
        let Paces { aw, w, b, ar, r } = self.paces;
        let [aw, w, b, ar, r] =
            [aw, w, b, ar, r].map(|pace| !self.stopped && pace.allows(cycle, rng));
        let [takes_aw, takes_w, takes_ar] = self.willing(rng);
        self.port.aw.ready.drive(aw && takes_aw);
        self.port.w.ready.drive(w && takes_w);
        self.port.ar.ready.drive(ar && takes_ar);
        // No response is left standing: `sample` insists that the core is ready for it.
        let beat = r.then(|| self.read_beat(cycle, rng)).flatten();
        let reply = b.then(|| self.write_burst(cycle)).flatten();
        self.port.r.offer(false, || beat);
        self.port.b.offer(false, || reply);
    }

    /// On AW, W and AR. The core's outputs come from registers, so they already hold for this cycle.
    fn willing(&self, rng: &mut Rng) -> [bool; 3] {
        let Channels { aw, w, ar, .. } = &self.port;
        let lacks_data = self.under_way.beats_owed > 0;
        match self.manner {
            Manner::Pipelined => [true; 3],
            Manner::Together => [!lacks_data && w.valid.is_high(), lacks_data, true],
            Manner::OneAtATime => {
                let writes = aw.valid.is_high() && (!ar.valid.is_high() || rng.bool());
                [
                    self.is_idle() && writes,
                    lacks_data,
                    self.is_idle() && !writes,
                ]
            }
        }
    }

    fn is_faulty(&self, beat: &Range<u64>) -> bool {
        (self.faulty.iter()).any(|faulty| faulty.start < beat.end && beat.start < faulty.end)
    }

    fn read_beat(&mut self, cycle: u64, rng: &mut Rng) -> Option<ReadBeat> {
        let &(burst, since) = self.under_way.reads.front()?;
        if cycle <= since + self.read_latency {
            return None;
        }
        let (number, width) = (self.under_way.beats_read, self.port.width);
        let (beat, last) = (burst.beat(number), number + 1 == burst.beats());
        let (mut data, mut response) = (noise(width, rng), Response::SlvErr);
        if !self.is_faulty(&beat) {
            let lanes = &mut data[beat.start as usize % width..width];
            self.bytes.read_into(beat.start, lanes);
            response = Response::Okay;
        }
        self.under_way.beats_read = if last { 0 } else { number + 1 };
        self.under_way.reads.pop_front_if(|_| last);
        let reply = Reply {
            id: burst.id,
            response,
        };
        Some(ReadBeat { reply, data, last })
    }

    fn write_burst(&mut self, cycle: u64) -> Option<Reply> {
        let &(burst, since) = self.under_way.writes.front()?;
        let &(_, filled) = self.under_way.beats.get(burst.len.into())?;
        if cycle <= since.max(filled) + self.write_latency {
            return None;
        }
        self.under_way.writes.pop_front();
        let (width, mut response) = (self.port.width, Response::Okay);
        for number in 0..burst.beats() {
            let (WriteBeat { data, strobes, .. }, _) = self.under_way.beats.pop_front()?;
            let beat = burst.beat(number);
            let start = beat.end - width as u64;
            if self.is_faulty(&beat) {
                response = Response::SlvErr;
            } else if strobes == low_lanes(width) {
                self.bytes.write(start, &data[..width]);
            } else {
                for lane in (0..width).filter(|lane| strobes >> lane & 1 != 0) {
                    self.bytes.write(start + lane as u64, &data[lane..=lane]);
                }
            }
        }
        Some(Reply {
            id: burst.id,
            response,
        })
    }

    pub(super) fn sample(&mut self, cycle: u64) -> Result<()> {
        let seen = self.port.look();
        self.checker.watch(&seen, self.port.width)?;
        ensure!(seen.b.ready && seen.r.ready, "bready or rready is low");
        if let Some(&burst) = seen.ar.taken() {
            self.note(Touch {
                is_write: false,
                burst,
                cycle,
            })?;
            self.reads += 1;
            self.under_way.reads.push_back((burst, cycle));
        }
        if let Some(&burst) = seen.aw.taken() {
            self.note(Touch {
                is_write: true,
                burst,
                cycle,
            })?;
            self.writes += 1;
            self.under_way.writes.push_back((burst, cycle));
            self.under_way.beats_owed += burst.beats() as isize;
        }
        if let Some(&beat) = seen.w.taken() {
            self.under_way.beats.push_back((beat, cycle));
            self.under_way.beats_owed -= 1;
        }
        Ok(())
    }

    fn note(&mut self, touch: Touch) -> Result<()> {
        let Burst { id, size, kind, .. } = touch.burst;
        ensure!(
            (id, 1 << size, kind) == (0, self.port.width, BurstKind::Incr),
            "{:x?} is not an INCR burst of the full width with ID 0",
            touch.burst
        );
        self.log.iter_mut().for_each(|log| log.push(touch));
        Ok(())
    }
}
