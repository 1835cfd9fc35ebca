//! The delivery contract for one direction of one link, judged from the user's ports alone.

use anyhow::{Context, Result, bail, ensure};
use ttpgen_sim::harness::Packet;

struct Sent {
    data: Vec<u8>,

    delivered: bool,
    /// A report or a reset allows it to be lost.
    excused: bool,
}

#[derive(Default)]
pub struct Flow {
    sent: Vec<Sent>,

    /// Packets before this one belong to a link: their first piece is complete.
    joined: usize,
    /// The packet, and the byte in it, that should be delivered next.
    next: (usize, usize),
    /// Packets before this one can no longer be outstanding.
    settled: usize,
    /// Packets before this one may have been lost with an earlier life.
    doubtful: usize,
    /// Packets that cannot belong to the same life as the one before.
    life_starts: Vec<usize>,
    receiver_in_life: bool,
    endings: usize,
    pub lives: usize,
}

impl Flow {
    /// A packet's first beat was accepted.
    pub fn accept(&mut self, data: Vec<u8>) {
        self.sent.push(Sent {
            data,

            delivered: false,
            excused: false,
        });
    }

    /// Its first piece is complete.
    pub fn join(&mut self) {
        self.joined = self.sent.len();
    }

    /// `marks_pieces` is false if either end lacks the extensions.
    pub fn deliver(&mut self, piece: &Packet, cut_at: usize, marks_pieces: bool) -> Result<()> {
        let piece_at = |sent: &'_ Sent, offset: usize| {
            sent.data[offset..].chunks(cut_at).next() == Some(&piece.data[..])
        };
        let (mut index, mut offset) = self.next;
        if piece.first_of_life {
            let unbegun = index + usize::from(offset > 0);
            let found = (unbegun..self.sent.len()).find(|&index| piece_at(&self.sent[index], 0));
            (index, offset) = (found.with_context(|| self.puzzle(piece, cut_at))?, 0);
            self.receiver_in_life = true;
            self.lives += 1;
        } else {
            let sent = self.sent.get(index).filter(|sent| piece_at(sent, offset));
            sent.with_context(|| self.puzzle(piece, cut_at))?;
            let starts_life = offset == 0 && self.life_starts.contains(&index);
            ensure!(
                self.receiver_in_life && !starts_life,
                "packet {index} starts a life, but is not marked so"
            );
        }
        let (sent, end) = (&mut self.sent[index], offset + piece.data.len());
        sent.delivered = end == sent.data.len();
        ensure!(
            piece.more == (marks_pieces && !sent.delivered),
            "bytes {offset}..{end} of packet {index}, which has {}, are marked more = {}",
            sent.data.len(),
            piece.more
        );
        self.next = if sent.delivered {
            (index + 1, 0)
        } else {
            (index, end)
        };
        Ok(())
    }

    /// Says what a piece that should not have come is.
    fn puzzle(&self, piece: &Packet, cut_at: usize) -> String {
        let found = self
            .sent
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, sent)| {
                Some((
                    index,
                    cut_at
                        * sent
                            .data
                            .chunks(cut_at)
                            .position(|chunk| chunk == piece.data)?,
                ))
            });
        let what = match found {
            Some(place) if place < self.next => {
                format!("(packet, byte) {place:?} came twice or late")
            }
            Some(place) => format!("(packet, byte) {place:?} came early"),
            None => format!("{} bytes came that were never sent", piece.data.len()),
        };
        format!(
            "{what}, with first_of_life = {}; {:?} was due",
            piece.first_of_life, self.next
        )
    }

    /// Either end reported the link's end.
    pub fn end(&mut self) {
        self.endings += 1;
    }

    /// The sender reported its last `count` packets as unknown.
    pub fn report(&mut self, count: usize) -> Result<()> {
        let outstanding = self.joined.saturating_sub(self.settled);
        ensure!(
            count <= outstanding,
            "{count} packets were reported unknown, but at most {outstanding} were outstanding"
        );
        self.write_off(self.joined - count, self.joined);
        Ok(())
    }

    /// Ends the sender's life before packet `end`, with those from `first` on in doubt.
    fn write_off(&mut self, first: usize, end: usize) {
        self.sent[first..end]
            .iter_mut()
            .for_each(|sent| sent.excused = true);
        (self.settled, self.doubtful) = (end, end);
        self.life_starts.push(end);
    }

    /// `tx_idle` is high.
    pub fn idle(&mut self) {
        self.settled = self.sent.len();
    }

    pub fn reset_sender(&mut self) {
        self.write_off(self.settled, self.sent.len());
        self.end();
    }

    /// What was acknowledged but not read is lost, and that is at most `buffer` bytes.
    pub fn reset_receiver(&mut self, buffer: usize) {
        let (first, offset) = self.next;
        let mut room = buffer + offset;
        for (index, sent) in self.sent.iter_mut().enumerate().skip(first) {
            let size = if index < self.doubtful {
                0
            } else {
                sent.data.len()
            };
            let Some(left) = room.checked_sub(size) else {
                break;
            };
            (room, sent.excused) = (left, true);
        }
        self.doubtful = self.sent.len();
        self.receiver_in_life = false;
        self.end();
    }

    /// Once all is quiet: checks that nothing is missing, and returns how many packets were lost.
    pub fn close_books(&self) -> Result<usize> {
        let Self { lives, endings, .. } = *self;
        ensure!(
            lives <= endings + 1,
            "{lives} lives were marked, but only {endings} ended"
        );
        if let Some(index) = self
            .sent
            .iter()
            .position(|sent| !sent.delivered && !sent.excused)
        {
            bail!(
                "packet {index} was neither delivered nor reported; lives ended before {:?}",
                self.life_starts
            );
        }
        Ok(self.sent.iter().filter(|sent| !sent.delivered).count())
    }

    pub fn delivered(&self) -> usize {
        self.sent.iter().filter(|sent| sent.delivered).count()
    }
}
