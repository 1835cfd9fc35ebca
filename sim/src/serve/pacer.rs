//! Keeps a core's timers with the wall clock, though it runs hundreds of times too slowly.
//!
//! A tick stands for [`TICK_TIME`], and only its length in cycles changes. While frames move, the
//! simulation runs flat out, and a tick has as many cycles as this machine manages in that time. In
//! a lull a tick has the fewest that the core allows, and the simulation sleeps between them.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::*;

use super::device::Device;
use crate::network::FASTEST_TICK;

const TICK_TIME: Duration = Duration::from_millis(2);
/// Floors for the timers that must allow for the scheduling of two processes.
const LEAST_FRAME_AGE: Duration = Duration::from_millis(50);
const LEAST_MIN_TIMEOUT: Duration = Duration::from_millis(20);
const LEAST_FIRST_TIMEOUT: Duration = Duration::from_millis(100);
const LEAST_MAX_TIMEOUT: Duration = Duration::from_millis(250);

const SLICE_CYCLES: u64 = 128;
/// More than a frame takes through a device and back.
const SETTLING_CYCLES: u64 = 2_048;
const LULL: Duration = Duration::from_millis(100);
const MEASURING_TIME: Duration = Duration::from_millis(500);
/// Seconds by which the timers may lead or lag before the rest is written off.
const MOST_DRIFT: f64 = 0.25;

pub(super) struct Pacer {
    timers: [(Register, Duration); 6],
    tick_cycles: u32,
    busy_tick_cycles: u32,
    /// Seconds by which the timers are ahead, as of this moment and cycle.
    lead: (f64, Instant, u64),
    last_activity: (Instant, u64),
    /// Cycles run flat out since the last measurement, and how long they took.
    effort: (u64, Duration),
}

impl Pacer {
    /// Sets the timers, and runs until the silence after reset is over.
    pub fn start(device: &mut dyn Device, config: &Config) -> Result<Self> {
        let max_frame_age = config.max_frame_age.max(LEAST_FRAME_AGE);
        let now = Instant::now();
        let mut pacer = Self {
            timers: [
                (MAX_FRAME_AGE, max_frame_age),
                (MIN_TIMEOUT, config.min_timeout.max(LEAST_MIN_TIMEOUT)),
                (FIRST_TIMEOUT, config.first_timeout.max(LEAST_FIRST_TIMEOUT)),
                (MAX_TIMEOUT, config.max_timeout.max(LEAST_MAX_TIMEOUT)),
                (GIVE_UP, config.give_up.max(4 * LEAST_MAX_TIMEOUT)),
                (IDLE_CLOSE, config.idle_close),
            ],
            tick_cycles: FASTEST_TICK,
            busy_tick_cycles: FASTEST_TICK,
            lead: (0.0, now, 0),
            last_activity: (now, 0),
            effort: (0, Duration::ZERO),
        };
        pacer.set_timers(device)?;
        let silence = u64::from(2 * ticks(max_frame_age) * FASTEST_TICK);
        pacer.run(device, silence + SETTLING_CYCLES)?;
        pacer.measure();
        pacer.lead = (0.0, Instant::now(), device.cycle());
        Ok(pacer)
    }

    fn set_timers(&self, device: &mut dyn Device) -> Result<()> {
        for (register, time) in self.timers {
            write(device, register, ticks(time))?;
        }
        write(device, TICK_CYCLES, self.tick_cycles)
    }

    /// A write through the console may have reset the core, and with it the timers.
    pub fn check_timers(&mut self, device: &mut dyn Device) -> Result<()> {
        device.run(SLICE_CYCLES)?;
        let tick_cycles = device.command(&format!("r {:x}", TICK_CYCLES.address))?;
        match u32::from_str_radix(&tick_cycles, 16) == Ok(self.tick_cycles) {
            true => Ok(()),
            false => self.set_timers(device),
        }
    }

    /// Call it when a frame or a line moves.
    pub fn note_activity(&mut self, device: &mut dyn Device) -> Result<()> {
        self.set_tick(device, self.busy_tick_cycles)?;
        self.last_activity = (Instant::now(), device.cycle());
        Ok(())
    }

    /// Runs the device a little, if it has work or its timers lag. If not, says how long to sleep.
    pub fn advance(&mut self, device: &mut dyn Device) -> Result<Duration> {
        let (since, since_cycle) = self.last_activity;
        let is_busy = device.frames_waiting() > 0 || device.cycle() < since_cycle + SETTLING_CYCLES;
        let lead = self.account(device);
        if !is_busy && lead > 0.0 {
            return Ok(Duration::from_secs_f64(lead));
        } else if !is_busy && since.elapsed() > LULL {
            self.set_tick(device, FASTEST_TICK)?;
            device.run(SLICE_CYCLES)?;
        } else {
            self.run(device, SLICE_CYCLES)?;
        }
        if self.effort.1 >= MEASURING_TIME {
            self.measure();
        }
        Ok(Duration::ZERO)
    }

    fn run(&mut self, device: &mut dyn Device, cycles: u64) -> Result<()> {
        let start = Instant::now();
        device.run(cycles)?;
        self.effort = (self.effort.0 + cycles, self.effort.1 + start.elapsed());
        Ok(())
    }

    fn measure(&mut self) {
        let (cycles, time) = std::mem::take(&mut self.effort);
        let in_a_tick = cycles as f64 * TICK_TIME.div_duration_f64(time);
        self.busy_tick_cycles = (in_a_tick as u32).clamp(FASTEST_TICK, u16::MAX.into());
    }

    /// Brings the lead up to date.
    fn account(&mut self, device: &dyn Device) -> f64 {
        let ((lead, then, cycle), now) = (self.lead, Instant::now());
        let ticks = (device.cycle() - cycle) as f64 / f64::from(self.tick_cycles);
        let lead = lead + ticks * TICK_TIME.as_secs_f64() - (now - then).as_secs_f64();
        self.lead = (lead.clamp(-MOST_DRIFT, MOST_DRIFT), now, device.cycle());
        self.lead.0
    }

    fn set_tick(&mut self, device: &mut dyn Device, cycles: u32) -> Result<()> {
        if cycles != self.tick_cycles {
            write(device, TICK_CYCLES, cycles)?;
            self.account(device);
            self.tick_cycles = cycles;
        }
        Ok(())
    }
}

fn ticks(time: Duration) -> u32 {
    time.as_nanos().div_ceil(TICK_TIME.as_nanos()) as u32
}

fn write(device: &mut dyn Device, register: Register, value: u32) -> Result<()> {
    let answer = device.command(&format!("w {:x} {value:x}", register.address))?;
    ensure!(
        answer == "ok",
        "the console answered {answer:?} to a write of {}",
        register.name
    );
    Ok(())
}
