//! A record of the frames on a wire, with the fields of our extensions.

use std::cell::RefCell;
use std::rc::Rc;

use ttpgen_spec::header::FLAGS;

use crate::support::*;

#[derive(Clone, Debug)]
pub struct Seen {
    /// The core that sent it.
    pub from: usize,
    pub frame: Frame,
    pub bytes: Vec<u8>,
}

impl Seen {
    pub fn is(&self, from: usize, opcode: Opcode) -> bool {
        (self.from, self.frame.opcode) == (from, opcode)
    }

    pub fn has(&self, flag: usize) -> bool {
        FLAGS.read(&self.bytes) >> flag & 1 == 1
    }
}

#[derive(Clone, Default)]
pub struct Watch(Rc<RefCell<Vec<Seen>>>);

impl Watch {
    pub fn new(lab: &mut Lab) -> Self {
        Self::judging(lab, |_| Verdict::Pass)
    }

    /// Records every frame, whatever `judge` then does with it.
    pub fn judging(lab: &mut Lab, mut judge: impl FnMut(&mut Seen) -> Verdict + 'static) -> Self {
        let watch = Self::default();
        let record = watch.0.clone();
        lab.wire.set_tap(move |from, bytes| {
            let frame = Frame::parse(bytes).expect("a core sends only TTPoE");
            let mut seen = Seen {
                from,
                frame,
                bytes: bytes.clone(),
            };
            let verdict = judge(&mut seen);
            bytes.clone_from(&seen.bytes);
            record.borrow_mut().push(seen);
            verdict
        });
        watch
    }

    /// The frames since the last call.
    pub fn take(&self) -> Vec<Seen> {
        self.0.take()
    }

    pub fn count(&self, from: usize, opcode: Opcode) -> usize {
        self.0
            .borrow()
            .iter()
            .filter(|seen| seen.is(from, opcode))
            .count()
    }
}

/// Gives the cores their real tick, for tests of rates and times.
pub fn real_time(trial: &Trial, lab: &mut Lab) -> Result<()> {
    lab.set_all("tick_cycles", trial.config.clock_hz.div_ceil(1_000_000))?;
    lab.run(100)
}
