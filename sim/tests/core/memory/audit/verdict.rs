//! Takes each answer and completion as it comes, and judges it.

use super::{Audit, Deed, Job};
use crate::memory::prelude::*;

fn response_to(status: Status) -> Response {
    match status {
        Status::Done => Response::Okay,
        Status::Refused | Status::Invalid | Status::Unmapped => Response::DecErr,
        _ => Response::SlvErr,
    }
}

impl Audit {
    pub(super) fn step(&mut self) -> Result<()> {
        self.bed.step()?;
        let cycle = self.bed.cycle();
        (0..self.books.len()).try_for_each(|core| {
            (self.watch(core)).with_context(|| format!("at core {core}, in cycle {cycle}"))
        })
    }

    fn watch(&mut self, core: usize) -> Result<()> {
        let memory = self.bed.memory(core);
        self.books[core].mailbox.watch(memory)?;
        let answers =
            [&mut memory.manager.loads, &mut memory.manager.stores].map(|it| it.pop_front());
        let completion = memory.commands.completions.pop_front();
        for (class, answer) in answers.into_iter().enumerate() {
            if let Some(Answer { response, data, .. }) = answer {
                let end = format!("{response:?}");
                self.judge(
                    core,
                    class,
                    &end,
                    |status| response_to(status) == response,
                    data,
                )?;
            }
        }
        if let Some(Completion { status, value, .. }) = completion {
            self.judge(
                core,
                2,
                &format!("{status:?}"),
                |it| it == status,
                value.to_le_bytes().into(),
            )?;
        }
        Ok(())
    }

    /// The oldest job of a class has ended, with a status that `fits`.
    fn judge(
        &mut self,
        from: usize,
        class: usize,
        end: &str,
        fits: impl Fn(Status) -> bool,
        found: Vec<u8>,
    ) -> Result<()> {
        let job = self.books[from].jobs[class].pop_front().unwrap();
        let has_cause = job.to.is_some_and(|to| self.troubled.contains(&(from, to)));
        let mut ends = job
            .ends
            .iter()
            .copied()
            .chain(has_cause.then_some(Status::Unknown));
        let status = (ends.find(|&status| fits(status))).with_context(|| {
            format!("{} ended as {end}, not as {:?}", job.deed.name(), job.ends)
        })?;
        *self.tally.entry(status).or_default() += 1;
        self.last_end = self.bed.cycle();
        (self.book(from, &job, (status == Status::Done).then_some(found)))
            .with_context(|| format!("when {} ended as {end}", job.deed.name()))
    }

    /// Enters the effects of a job that has ended. It has `found` something if it is done.
    pub(super) fn book(
        &mut self,
        from: usize,
        job: &Job,
        mut found: Option<Vec<u8>>,
    ) -> Result<()> {
        if let Deed::Command(command, source) = &job.deed
            && !source.is_empty()
        {
            let local = self
                .release(from, job, command, source.len(), found.is_some())
                .context("in local memory")?;
            if command.operation == Operation::Read.code() {
                found = found.and(Some(local));
            }
        }
        let Some(to) = job.target() else {
            return Ok(());
        };
        job.apply(to, &mut self.books[to].shadow, found.as_deref())
            .context("in what it found")?;
        if found.is_none() {
            return Ok(());
        }
        if let Deed::Command(command, _) = &job.deed {
            self.books[to].mailbox.confirm(command);
        }
        if self.rivals(from, job).next().is_some() {
            return Ok(());
        }
        let (start, length) = (job.span.start, job.span.clone().count());
        let bytes = self.bed.memory(to).ram.bytes.read(start, length);
        self.books[to]
            .shadow
            .observe(start, &bytes)
            .context("in the target's memory")
    }

    /// Returns a command's local memory, and then overwrites it, since the engine must leave it alone.
    fn release(
        &mut self,
        from: usize,
        job: &Job,
        command: &Command,
        length: usize,
        is_done: bool,
    ) -> Result<Vec<u8>> {
        let bytes = self.bed.memory(from).ram.bytes.read(command.local, length);
        let source = job
            .target()
            .filter(|_| command.operation == Operation::Read.code());
        if let Some(to) = source.filter(|_| !is_done) {
            for (here, there) in (command.local..).zip(job.span.clone()) {
                let guesses = self.books[to].shadow.guesses(there);
                self.books[from].shadow.allow(here, guesses);
            }
        }
        if source.is_none() || !is_done {
            self.books[from].shadow.observe(command.local, &bytes)?;
        }
        let noise = self.bed.noise(length);
        self.put(from, command.local, &noise);
        Ok(bytes)
    }
}
