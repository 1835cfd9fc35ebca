//! The core against the model of Tesla's module, on a wire that loses frames but keeps order.

use fastrand::Rng;
use ttpgen_spec::states::State;

use super::linux_module::LinuxModule;
use crate::support::*;

at_both_widths!(
    the_module_opens,
    the_core_opens,
    the_module_outlives_our_reset,
    the_core_outlives_a_reboot,
    a_lost_close_of_the_module_is_made_good
);

const RUNS: u8 = 6;
const PACKETS: usize = 10;
const LOSS: f32 = 0.15;

struct Bench {
    script: Script,
    module: LinuxModule,
    peer: Peer,
    loss: f32,
    rng: Rng,
    /// The bytes on their way to the module's user, and the packets on their way to the core's.
    to_module: Vec<u8>,
    to_core: Vec<Vec<u8>>,
}

impl Bench {
    fn new(trial: &mut Trial, vc: u8, loss: f32) -> Result<Self> {
        let peer = Peer { node: 2, vc };
        Ok(Self {
            script: Script::new(trial)?,
            module: LinuxModule::new(peer),
            peer,
            loss,
            rng: trial.rng.fork(),
            to_module: Vec::new(),
            to_core: Vec::new(),
        })
    }

    fn packet(&mut self) -> Vec<u8> {
        (0..self.rng.usize(3..=1008))
            .map(|_| self.rng.u8(..))
            .collect()
    }

    fn core_sends(&mut self, packets: usize) {
        for _ in 0..packets {
            let packet = self.packet();
            self.to_module.extend(&packet);
            self.script.send(self.peer, packet);
        }
    }

    fn module_sends(&mut self, packets: usize) {
        for _ in 0..packets {
            let packet = self.packet();
            self.to_core.push(packet.clone());
            self.module.write(packet);
        }
    }

    fn tick(&mut self) -> Result<()> {
        for frame in self.script.frames_during(1)? {
            if self.rng.f32() >= self.loss {
                self.module.receive(&frame);
            }
        }
        self.module.tick();
        for frame in std::mem::take(&mut self.module.outbox) {
            if self.rng.f32() >= self.loss {
                let bytes = self.with_junk(&frame);
                self.script.lab.inject(0, bytes, false)?;
            }
        }
        // The module's user reads seldom enough for its buffer to fill.
        if self.rng.u8(..100) == 0 {
            let read = std::mem::take(&mut self.module.unread);
            ensure!(
                self.to_module.starts_with(&read),
                "the module read the wrong bytes"
            );
            self.to_module.drain(..read.len());
        }
        for packet in self.script.delivered(self.peer.vc) {
            ensure!(
                self.to_core.first() == Some(&packet.data) && !packet.more,
                "the core delivered the wrong packet"
            );
            self.to_core.remove(0);
        }
        Ok(())
    }

    /// The module leaves stale memory in the bytes that it does not use.
    fn with_junk(&mut self, frame: &Frame) -> Vec<u8> {
        let mut bytes = frame.to_bytes();
        for unused in [18..34, 44..52, 60 + frame.payload.len()..bytes.len()] {
            self.rng.fill(&mut bytes[unused]);
        }
        bytes[42] |= self.rng.u8(..) & 0xc0;
        bytes
    }

    fn run_until(&mut self, what: &str, done: impl Fn(&Self) -> bool) -> Result<()> {
        for _ in 0..10 * GIVE_UP {
            if done(self) {
                return Ok(());
            }
            self.tick()?;
        }
        anyhow::bail!(
            "waited in vain for {what}; the module is {:?}",
            self.module.state
        )
    }

    fn drain(&mut self) -> Result<()> {
        self.run_until("all data", |bench| {
            let acknowledged =
                bench.module.queue.is_empty() && bench.script.lab.nodes[0].has_sent_all();
            acknowledged && bench.to_module.is_empty() && bench.to_core.is_empty()
        })
    }

    /// Waits until both ends are closed, and checks the core's events.
    fn await_close(&mut self) -> Result<()> {
        self.run_until("the close", |bench| {
            bench.module.state == State::Closed && bench.script.lab.nodes[0].events.len() > 1
        })?;
        assert_eq!(self.reports(), [(EventKind::Up, 0), (EventKind::Closed, 0)]);
        Ok(())
    }

    fn reports(&mut self) -> Vec<(EventKind, u32)> {
        self.script
            .events()
            .iter()
            .map(|event| (event.kind, event.unknown))
            .collect()
    }
}

fn the_module_opens(trial: &mut Trial) -> Result<()> {
    for run in 0..RUNS {
        let mut bench = Bench::new(trial, run % 3, LOSS)?;
        bench.module.choose_target();
        bench.module_sends(PACKETS);
        bench.run_until("the link", |bench| {
            !bench.script.lab.nodes[0].events.is_empty()
        })?;
        bench.core_sends(PACKETS);
        bench.drain()?;
        bench.loss = 0.0;
        bench.module.close();
        bench.await_close()?;
    }
    Ok(())
}

fn the_core_opens(trial: &mut Trial) -> Result<()> {
    for run in 0..RUNS {
        let mut bench = Bench::new(trial, run % 3, LOSS)?;
        bench.core_sends(PACKETS);
        // The clearing CLOSE of H3 would cost the module whatever it had queued earlier.
        let sent = bench.to_module.len();
        bench.run_until("a payload", |bench| bench.to_module.len() < sent)?;
        bench.module_sends(PACKETS);
        bench.drain()?;
        bench.script.lab.write(
            0,
            "link_close",
            u32::from(bench.peer.vc) << 24 | bench.peer.node,
        )?;
        bench.await_close()?;
    }
    Ok(())
}

/// A link that has carried data both ways.
fn used_link(trial: &mut Trial) -> Result<Bench> {
    let mut bench = Bench::new(trial, 0, 0.0)?;
    bench.module_sends(3);
    bench.drain()?;
    bench.core_sends(3);
    bench.drain()?;
    Ok(bench)
}

/// The module keeps its old IDs, unless its link is cleared (H3).
fn the_module_outlives_our_reset(trial: &mut Trial) -> Result<()> {
    let mut bench = used_link(trial)?;
    bench.script.restart()?;
    bench.reports();
    bench.loss = LOSS;
    bench.core_sends(3);
    bench.drain()?;
    bench.module_sends(3);
    bench.drain()?;
    assert_eq!(bench.reports(), [(EventKind::Up, 0)]);
    Ok(())
}

fn the_core_outlives_a_reboot(trial: &mut Trial) -> Result<()> {
    let mut bench = used_link(trial)?;
    bench.module = LinuxModule::new(bench.peer);
    bench.module_sends(3);
    bench.drain()?;
    bench.core_sends(3);
    bench.drain()?;
    assert_eq!(
        bench.reports(),
        [
            (EventKind::Up, 0),
            (EventKind::Reset, 0),
            (EventKind::Up, 0)
        ]
    );
    Ok(())
}

/// Our slow ACK stops the module's repeats, so only our own close frees it (D15).
fn a_lost_close_of_the_module_is_made_good(trial: &mut Trial) -> Result<()> {
    let mut bench = used_link(trial)?;
    bench.script.lab.write(0, "idle_close", 2000)?;
    bench.module.close();
    bench.module.outbox.clear();
    (0..1500).try_for_each(|_| bench.tick())?;
    assert_eq!(bench.module.state, State::CloseSent);
    bench.await_close()
}
