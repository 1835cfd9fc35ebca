//! The engine against the model of Tesla's module, on a wire that loses frames but keeps order.

use std::time::Duration;

use fastrand::Rng;
use ttpgen_host::EventKind::{self, Closed, Reset, Up};
use ttpgen_host::Settings;
use ttpgen_spec::states::State;

use crate::linux_module::LinuxModule;
use crate::support::*;

const PEER: Peer = Peer { node: 2, vc: 1 };
const RUNS: u64 = 40;
const LOSS: f32 = 0.15;

struct Pair {
    host: Alone,
    module: LinuxModule,
    loss: f32,
    rng: Rng,
    /// Bytes that have been sent, and not yet read.
    to_module: Vec<u8>,
    to_host: Vec<u8>,
    events: Vec<(EventKind, usize)>,
}

fn host() -> Alone {
    let mut settings = Settings::default();
    // The module repeats an OPEN or a payload only a few times in a second.
    settings.give_up = Duration::from_secs(10);
    Alone::new(HOST, settings)
}

fn runs(test: fn(&mut Pair)) {
    for seed in seed()..seed() + RUNS {
        println!("TTPGEN_SEED={seed}");
        test(&mut Pair {
            host: host(),
            module: LinuxModule::new(PEER),
            loss: LOSS,
            rng: Rng::with_seed(seed),
            to_module: Vec::new(),
            to_host: Vec::new(),
            events: Vec::new(),
        });
    }
}

impl Pair {
    fn send(&mut self, by_host: usize, by_module: usize) {
        for index in 0..by_host + by_module {
            let packet: Vec<_> = (0..self.rng.usize(3..=1008))
                .map(|_| self.rng.u8(..))
                .collect();
            if index < by_host {
                self.to_module.extend(&packet);
                self.host.engine.send(PEER.link(), &packet).unwrap();
            } else {
                self.to_host.extend(&packet);
                self.module.write(packet);
            }
        }
    }

    fn millisecond(&mut self) {
        for frame in self.host.after(Duration::from_millis(1)) {
            if self.rng.f32() >= self.loss {
                self.module.receive(&frame);
            }
        }
        self.module.tick();
        for frame in std::mem::take(&mut self.module.outbox) {
            if self.rng.f32() >= self.loss {
                self.host.engine.accept(self.host.now, &frame.to_bytes());
            }
        }
        let check = |sent: &mut Vec<u8>, read: &[u8]| {
            assert!(sent.drain(..read.len()).eq(read.iter().copied()))
        };
        if self.rng.u8(..100) == 0 {
            check(
                &mut self.to_module,
                &std::mem::take(&mut self.module.unread),
            );
        }
        let (pieces, events) = self.host.read(PEER.vc);
        pieces
            .iter()
            .for_each(|piece| check(&mut self.to_host, &piece.data));
        self.events
            .extend(events.iter().map(|event| (event.kind, event.unknown)));
    }

    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let start = self.host.now;
        while !done(self) {
            let (state, events) = (self.module.state, &self.events);
            assert!(
                (self.host.now - start).as_secs() < 60,
                "stuck in {state:?} after {events:?}"
            );
            self.millisecond();
        }
    }

    fn exchange(&mut self, by_host: usize, by_module: usize) {
        self.send(by_host, by_module);
        self.until(|pair| {
            let is_acknowledged =
                pair.module.queue.is_empty() && pair.host.engine.held(PEER.link()) == 0;
            is_acknowledged && pair.to_module.is_empty() && pair.to_host.is_empty()
        });
    }

    fn await_close(&mut self) {
        self.until(|pair| pair.module.state == State::Closed && pair.events.len() > 1);
        assert_eq!(self.events, [(Up, 0), (Closed, 0)]);
    }
}

#[test]
fn the_module_opens() {
    runs(|pair| {
        pair.module.choose_target();
        pair.send(0, 10);
        pair.until(|pair| !pair.events.is_empty());
        pair.exchange(10, 0);
        // If its CLOSE is lost, only our idle close frees it (D15).
        pair.module.close();
        pair.await_close();
    });
}

#[test]
fn the_host_opens() {
    runs(|pair| {
        // The clearing CLOSE of H3 would cost the module whatever it had queued.
        pair.exchange(1, 0);
        pair.exchange(10, 10);
        pair.host.engine.close(PEER.link());
        pair.await_close();
    });
}

#[test]
fn the_module_outlives_our_restart() {
    runs(|pair| {
        pair.exchange(0, 3);
        pair.exchange(3, 0);
        pair.host = host();
        pair.exchange(3, 0);
        pair.exchange(0, 3);
        assert_eq!(pair.events, [(Up, 0); 2]);
    });
}

#[test]
fn the_host_outlives_a_reboot() {
    runs(|pair| {
        pair.exchange(0, 3);
        pair.exchange(3, 0);
        (pair.module, pair.loss) = (LinuxModule::new(PEER), 0.0);
        pair.exchange(0, 3);
        pair.exchange(3, 0);
        assert_eq!(pair.events, [(Up, 0), (Reset, 0), (Up, 0)]);
    });
}
