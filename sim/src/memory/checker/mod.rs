//! AXI4's rules, for both sides of a port. Responses must also keep the order of their requests.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use anyhow::{Context, Result, bail, ensure};

use super::channel::{ReadBeat, Reply, Snapshot, WriteBeat};
use super::{Burst, Response};
use crate::node::Steady;

#[derive(Default)]
pub(super) struct Checker {
    /// The manager may send illegal bursts, and strobes beside their bytes.
    pub lenient: bool,
    /// A cycle has passed since reset.
    pub is_awake: bool,
    pub aw: Steady<Burst>,
    pub w: Steady<WriteBeat>,
    pub b: Steady<Reply>,
    pub ar: Steady<Burst>,
    pub r: Steady<ReadBeat>,
    /// Writes that lack data, and the beats that the first of them has had.
    writes: VecDeque<Burst>,
    beats_written: usize,
    /// The strobes and `wlast` of beats that came before their address.
    early: VecDeque<(u64, bool)>,
    /// The IDs of whole writes.
    unanswered: VecDeque<u8>,
    reads: VecDeque<Burst>,
    beats_read: usize,
}

impl Checker {
    /// Judges one cycle of a port that is `width` bytes wide.
    pub fn watch(&mut self, port: &Snapshot, width: usize) -> Result<()> {
        let Snapshot { aw, w, b, ar, r } = port;
        let valid = [
            ("awvalid", aw.offered.is_some()),
            ("wvalid", w.offered.is_some()),
            ("bvalid", b.offered.is_some()),
            ("arvalid", ar.offered.is_some()),
            ("rvalid", r.offered.is_some()),
        ];
        if !std::mem::replace(&mut self.is_awake, true)
            && let Some((name, _)) = valid.iter().find(|(_, is_high)| *is_high)
        {
            bail!("{name} is high just after reset");
        }

        // Responses come first: none may answer what is only taken in this cycle.
        b.offered.map_or(Ok(()), |reply| self.check_reply(reply))?;
        (r.offered.as_ref()).map_or(Ok(()), |beat| self.check_read(beat))?;
        if self.b.take("B", b.offered, b.ready)?.is_some() {
            self.unanswered.pop_front();
        }
        if let Some(beat) = self.r.take("R", r.offered, r.ready)? {
            self.beats_read = if beat.last { 0 } else { self.beats_read + 1 };
            self.reads.pop_front_if(|_| beat.last);
        }

        if let Some(burst) = self.ar.take("AR", ar.offered, ar.ready)? {
            self.reads.push_back(self.admit(burst, width)?);
        }
        if let Some(burst) = self.aw.take("AW", aw.offered, aw.ready)? {
            self.writes.push_back(self.admit(burst, width)?);
        }
        let beat = self.w.take("W", w.offered, w.ready)?;
        (self.early).extend(beat.map(|beat| (beat.strobes, beat.last)));
        self.pair_writes(width)
    }

    fn admit(&self, burst: Burst, width: usize) -> Result<Burst> {
        match burst.flaw(width) {
            Some(flaw) if !self.lenient => bail!("{burst:x?} {flaw}"),
            _ => Ok(burst),
        }
    }

    fn check_reply(&self, reply: Reply) -> Result<()> {
        let oldest = self.unanswered.front();
        let id = oldest.context("B is offered, but no write has both its address and its data")?;
        check_id("B", reply, *id)
    }

    fn check_read(&self, beat: &ReadBeat) -> Result<()> {
        let burst = (self.reads.front()).context("R is offered, but no read is outstanding")?;
        check_id("R", beat.reply, burst.id)?;
        check_last("rlast", beat.last, self.beats_read, burst)
    }

    fn pair_writes(&mut self, width: usize) -> Result<()> {
        while let Some(&burst) = self.writes.front()
            && let Some((strobes, last)) = self.early.pop_front()
        {
            let number = self.beats_written;
            check_last("wlast", last, number, &burst)?;
            ensure!(
                self.lenient || strobes & !burst.lanes(number, width) == 0,
                "wstrb is {strobes:#b}, beside the bytes of beat {number} of {burst:x?}"
            );
            self.beats_written = if last { 0 } else { number + 1 };
            if last {
                self.writes.pop_front();
                self.unanswered.push_back(burst.id);
            }
        }
        Ok(())
    }
}

fn check_id(channel: &str, Reply { id, response }: Reply, oldest: u8) -> Result<()> {
    ensure!(
        id == oldest,
        "{channel} has the ID {id:#x}, but the oldest request has {oldest:#x}"
    );
    ensure!(
        response != Response::ExOkay,
        "{channel} says EXOKAY, but no access is exclusive"
    );
    Ok(())
}

fn check_last(signal: &str, last: bool, number: usize, burst: &Burst) -> Result<()> {
    ensure!(
        last == (number + 1 == burst.beats()),
        "{signal} is {} in beat {number} of {burst:x?}",
        u8::from(last)
    );
    Ok(())
}
