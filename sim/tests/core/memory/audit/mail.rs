//! Immediates and messages: each arrives at most once, in order, and only behind all its data.

use std::collections::HashMap;

use ttpgen_sim::harness::Packet;

use crate::memory::prelude::*;

struct Letter {
    from: usize,
    command: Command,
    data: Vec<u8>,
    /// It is neither refused nor meets a bus error.
    may_arrive: bool,
    /// It is done, and the core has not been reset since it was sent.
    must_arrive: bool,
    is_excused: bool,
    has_left_the_stream: bool,
    has_arrived: bool,
}

/// What has been sent to one core.
#[derive(Default)]
pub struct Mailbox {
    letters: Vec<Letter>,
    /// By sender.
    partial: HashMap<u32, Vec<u8>>,
}

impl Mailbox {
    /// Its immediate must be unique.
    pub fn post(&mut self, from: usize, command: Command, data: &[u8], may_arrive: bool) {
        self.letters.push(Letter {
            from,
            command,
            data: data.to_vec(),
            may_arrive,
            must_arrive: false,
            is_excused: false,
            has_left_the_stream: false,
            has_arrived: false,
        });
    }

    /// The sender has seen this command done.
    pub fn confirm(&mut self, command: &Command) {
        let letters = self
            .letters
            .iter_mut()
            .filter(|letter| letter.command == *command);
        letters.for_each(|letter| letter.must_arrive = !letter.is_excused);
    }

    /// The pieces so far are kept, since a message's last one may still come.
    pub fn reset(&mut self) {
        for letter in &mut self.letters {
            (letter.must_arrive, letter.is_excused) = (false, true);
        }
    }

    pub fn watch(&mut self, memory: &mut Memory) -> Result<()> {
        while let Some(piece) = memory.messages.packets.pop_front() {
            self.take_piece(piece)?;
        }
        while let Some(arrival) = memory.commands.arrivals.pop_front() {
            (self.take_arrival(arrival, &memory.ram.bytes))
                .with_context(|| format!("at {arrival:x?}"))?;
        }
        Ok(())
    }

    fn take_piece(&mut self, piece: Packet) -> Result<()> {
        let (peer, message) = (piece.peer, self.partial.entry(piece.peer).or_default());
        if piece.first_of_life {
            message.clear();
        }
        message.extend(piece.data);
        if piece.more {
            return Ok(());
        }
        let message = std::mem::take(message);
        let is_like = |letter: &Letter| {
            (letter.from as u32 + 1, letter.command.operation) == (peer, Operation::Message.code())
                && letter.data.len() == message.len()
        };
        let is_it = |letter: &Letter| {
            is_like(letter)
                && letter.data == message
                && letter.may_arrive
                && !letter.has_left_the_stream
        };
        let Some(place) = self.letters.iter().position(is_it) else {
            let describe = |letter: &Letter| {
                let wrong = letter.data.iter().zip(&message).position(|(a, b)| a != b);
                let Letter {
                    command,
                    may_arrive,
                    has_left_the_stream,
                    ..
                } = letter;
                format!(
                    "{command:x?}, wrong from byte {wrong:?}, may arrive: {may_arrive}, has come: {has_left_the_stream}"
                )
            };
            let alike = Vec::from_iter(self.letters.iter().filter(|it| is_like(it)).map(describe));
            anyhow::bail!(
                "a message of {} bytes from node {peer} is none of {alike:#?}",
                message.len()
            );
        };
        let letter = &mut self.letters[place];
        letter.has_left_the_stream = true;
        Ok(())
    }

    fn take_arrival(&mut self, arrival: Completion, memory: &Sparse) -> Result<()> {
        let Completion {
            operation,
            node,
            key,
            length,
            value,
            ..
        } = arrival;
        let mut theirs = self
            .letters
            .iter_mut()
            .filter(|letter| letter.from as u32 + 1 == node);
        let letter = (theirs.find(|letter| letter.command.operand == value))
            .context("that node sent no such immediate")?;
        let command = letter.command;
        ensure!(
            (operation, key, length) == (command.operation, command.remote.key, command.length),
            "it does not fit {command:x?}"
        );
        ensure!(letter.may_arrive, "{command:x?} has failed");
        ensure!(
            !letter.has_arrived && theirs.all(|later| !later.has_arrived),
            "it is repeated or out of order"
        );
        letter.has_arrived = true;
        if operation == Operation::Message.code() {
            ensure!(letter.has_left_the_stream, "it comes before its message");
            return Ok(());
        }
        let found = memory.read(command.remote.address, letter.data.len());
        same_bytes("the data before it", &found, &letter.data)
    }

    /// No more is under way.
    pub fn close(&mut self) -> Result<()> {
        for Letter {
            from,
            command,
            must_arrive,
            has_arrived,
            ..
        } in self.letters.drain(..)
        {
            ensure!(
                has_arrived || !must_arrive,
                "core {from}'s {command:x?} is done, but gave no arrival"
            );
        }
        Ok(())
    }
}
