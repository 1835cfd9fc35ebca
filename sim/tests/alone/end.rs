//! The user logic of one `ttp_link`.

use std::collections::VecDeque;

use anyhow::Result;
use fastrand::Rng;
use ttpgen_sim::harness::{Pins, Port};

use crate::frames::Frame;

#[derive(Clone, Copy)]
pub struct Beat {
    pub data: [u8; 64],
    pub keep: u128,
    pub last: bool,
    pub user: bool,
}

impl Beat {
    pub const BLANK: Self = Self {
        data: [0; 64],
        keep: 0,
        last: false,
        user: false,
    };
}

/// The ports that every stream has.
pub struct Stream {
    data: Port,
    keep: Port,
    last: Port,
    pub valid: Port,
}

impl Stream {
    pub fn new(pins: &Pins, name: &str) -> Result<Self> {
        let port = |signal: &str| pins.input(&format!("{name}_{signal}"));
        Ok(Self {
            data: port("tdata")?,
            keep: port("tkeep")?,
            last: port("tlast")?,
            valid: port("tvalid")?,
        })
    }

    pub fn drive(&self, beat: Option<Beat>) {
        self.valid.drive(beat.is_some());
        let beat = beat.unwrap_or(Beat::BLANK);
        self.data.set_lanes(&beat.data);
        self.keep.set(beat.keep);
        self.last.drive(beat.last);
    }

    pub fn sample(&self) -> Beat {
        Beat {
            data: self.data.lanes(),
            keep: self.keep.get(),
            last: self.last.is_high(),
            user: false,
        }
    }
}

pub struct Channel {
    input: (Stream, Port, Port),
    output: (Stream, Port, Port),
    pub to_send: VecDeque<Beat>,
    offering: bool,
    arriving: Vec<u8>,
    pub received: Vec<Frame>,
    /// The share of cycles in which the sender offers a beat, and in which the reader takes one.
    pub send_pace: f32,
    pub read_pace: f32,
}

impl Channel {
    pub fn new(pins: &Pins, vc: usize) -> Result<Self> {
        let side = |name: String| -> Result<_> {
            let port = |signal: &str| pins.input(&format!("{name}_{signal}"));
            Ok((Stream::new(pins, &name)?, port("tready")?, port("tuser")?))
        };
        Ok(Self {
            input: side(format!("s_axis_vc{vc}"))?,
            output: side(format!("m_axis_vc{vc}"))?,
            to_send: VecDeque::new(),
            offering: false,
            arriving: Vec::new(),
            received: Vec::new(),
            send_pace: 1.0,
            read_pace: 1.0,
        })
    }

    /// Lanes that the frame does not use are all ones, and `tuser` is wrong until the last beat.
    pub fn send(&mut self, frame: &Frame) {
        let beats = frame.bytes.chunks(self.input.0.data.bytes());
        let count = beats.len();
        self.to_send.extend(beats.enumerate().map(|(index, bytes)| {
            let mut lanes = [0xFF; 64];
            lanes[..bytes.len()].copy_from_slice(bytes);
            let last = index + 1 == count;
            Beat {
                data: lanes,
                keep: (1 << bytes.len()) - 1,
                last,
                user: last == frame.poisoned,
            }
        }));
    }

    pub fn drive(&mut self, rng: &mut Rng) {
        let (stream, _, user) = &self.input;
        self.offering = !self.to_send.is_empty() && (self.offering || rng.f32() < self.send_pace);
        let beat = self.to_send.front().copied().filter(|_| self.offering);
        stream.drive(beat);
        user.drive(beat.is_some_and(|beat| beat.user));
        self.output.1.drive(rng.f32() < self.read_pace);
    }

    /// Says whether a beat moved.
    pub fn sample(&mut self) -> bool {
        let sent = self.offering && self.input.1.is_high();
        if sent {
            self.offering = false;
            self.to_send.pop_front();
        }
        let (stream, ready, user) = &self.output;
        let read = stream.valid.is_high() && ready.is_high();
        if read {
            let Beat {
                data, keep, last, ..
            } = stream.sample();
            let count = keep.trailing_ones() as usize;
            assert!(keep >> count == 0 && (last || count == stream.data.bytes()));
            self.arriving.extend(&data[..count]);
            if last {
                self.received.push(Frame {
                    bytes: std::mem::take(&mut self.arriving),
                    poisoned: user.is_high(),
                });
            }
        }
        sent || read
    }
}
