//! One operation: a window of requests, until each has its response or the peer has failed.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use ttpgen_spec::memory::Status;
use ttpgen_spec::memory::codec::{self, Record};

use super::MemoryError;
use super::links::{Links, News};
use super::pending::Pending;
use crate::{Engine, Error};

/// The bytes that may await a response: about what a link may have unacknowledged.
const WINDOW_BYTES: usize = 128 * 1024;
/// A target that is still answering a killed run is not silent. A window has fewer records than this.
const MOST_LATE_RECORDS: usize = 512;
const CHECK_FIRST: &str = "remedy: read the memory back before you try again";

struct Exchange<'a> {
    links: Links<'a>,
    pending: Pending,
    /// Packets for which the link has had no room yet.
    unsent: VecDeque<Vec<u8>>,
    /// The first. No request follows it, but those under way are awaited.
    failure: Option<MemoryError>,
    any_allowed: bool,
}

/// Sends the requests, and gives `take` each response up to the first failure.
pub fn run(
    links: Links,
    requests: impl Iterator<Item = io::Result<Record>>,
    take: impl FnMut(&Record) -> io::Result<()>,
) -> Result<(), MemoryError> {
    links.check()?;
    let mut requests = requests.peekable();
    if requests.peek().is_none() {
        return Ok(());
    }
    let _turn = links.endpoint.take_turn();
    let mut exchange = Exchange {
        links,
        pending: Pending::new(links.open()?),
        unsent: VecDeque::new(),
        failure: None,
        any_allowed: false,
    };
    let ending = (exchange.pump(requests, take)).inspect_err(|_| links.abort());
    match exchange.failure {
        // Only a refusal of every request says that no memory was touched.
        Some(MemoryError::Refused { node }) if exchange.any_allowed => {
            ending.and(Err(MemoryError::CutShort { node }))
        }
        Some(refusal @ MemoryError::Refused { .. }) => ending.and(Err(refusal)),
        Some(failure) => Err(failure),
        None => ending,
    }
}

impl Exchange<'_> {
    /// Fails if it leaves a request without its response.
    fn pump(
        &mut self,
        mut requests: impl Iterator<Item = io::Result<Record>>,
        mut take: impl FnMut(&Record) -> io::Result<()>,
    ) -> Result<(), MemoryError> {
        let (node, give_up) = (self.links.node, self.links.give_up());
        let (mut deadline, mut death, mut late) = (None, None, 0);
        loop {
            self.fill(&mut requests);
            if self.pending.is_empty() {
                return Ok(());
            } else if let Some(event) = death {
                return Err(unknown(format!("{event}\n  {CHECK_FIRST}")));
            }
            // The time that the caller's source and sink take is not the peer's silence.
            let now = Instant::now();
            let Some(left) = (deadline.get_or_insert(now + give_up)).checked_duration_since(now)
            else {
                let [request_vc, response_vc] = self.links.vcs;
                return Err(unknown(format!(
                    "node {node:06x} has not responded for {give_up:?}\n  remedy: check that it has memory.enabled, with requests on VC {request_vc} and responses on VC {response_vc}, and that its memory answers"
                )));
            };
            let news = (self.send_and_wait(left))
                .map_err(|error| unknown(format!("{error}\n  {CHECK_FIRST}")))?;
            let packets = news.responses.iter();
            for record in packets.flat_map(|packet| codec::parse(packet).unwrap_or_default()) {
                if self.pending.awaits(&record) {
                    self.heed(&record, &mut take)?;
                    deadline = None;
                } else if self.pending.is_late(&record) && late < MOST_LATE_RECORDS {
                    (deadline, late) = (None, late + 1);
                }
            }
            death = news.death;
        }
    }

    fn fill(&mut self, requests: &mut impl Iterator<Item = io::Result<Record>>) {
        let mut bytes = self.pending.bytes();
        while self.failure.is_none() && bytes < WINDOW_BYTES {
            match requests.next() {
                Some(Ok(mut request)) => {
                    bytes += request.length();
                    self.pending.add(&mut request);
                    self.unsent.push_back(codec::pack(&[request]));
                }
                Some(Err(cause)) => self.failure = Some(cause.into()),
                None => break,
            }
        }
    }

    fn send_and_wait(&mut self, time: Duration) -> Result<News, Error> {
        let (links, unsent) = (self.links, &mut self.unsent);
        let attempt = |engine: &mut Engine| {
            // Events come first, so that nothing is sent into the life after a death.
            let news = links.news(engine);
            while let (Some(packet), None) = (unsent.front(), news.death) {
                match engine.send(links.both()[0], packet) {
                    Ok(()) => unsent.pop_front(),
                    Err(Error::Full) => break,
                    Err(error) => return Some(Err(error)),
                };
            }
            (news.death.is_some() || !news.responses.is_empty()).then_some(Ok(news))
        };
        (links.endpoint.wait(time, attempt)?).unwrap_or_else(|| Ok(News::default()))
    }

    fn heed(
        &mut self,
        response: &Record,
        take: &mut impl FnMut(&Record) -> io::Result<()>,
    ) -> Result<(), MemoryError> {
        let node = self.links.node;
        let status = (self.pending.settle(response))
            .map_err(|cause| MemoryError::Malformed { node, cause })?;
        self.any_allowed |= status != Status::Refused;
        if self.failure.is_none() {
            self.failure = match status {
                Status::Done => take(response).err().map(MemoryError::Stream),
                Status::Refused => Some(MemoryError::Refused { node }),
                _ => Some(MemoryError::Fault { node }),
            };
        }
        Ok(())
    }
}

fn unknown(cause: String) -> MemoryError {
    MemoryError::Unknown { cause }
}
