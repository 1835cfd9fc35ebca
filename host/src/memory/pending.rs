//! The requests that await a response, and what each response must look like.

use std::collections::VecDeque;

use ttpgen_spec::memory::codec::{Record, TAG_BITS};
use ttpgen_spec::memory::{Kind, Status};

const TAG_MASK: u32 = (1 << TAG_BITS) - 1;

/// A target serves requests in order, so each response is for the oldest.
pub struct Pending {
    requests: VecDeque<Request>,
    oldest_tag: u32,
    /// The target's, of the link for requests.
    incarnation: u16,
}

struct Request {
    kind: Kind,
    /// Of the next byte to come.
    address: u64,
    bytes: usize,
    /// A piece is missing, so no more can be said of the others.
    failed: bool,
}

impl Pending {
    /// Tags start at random: a second guard, beside the incarnation, against an earlier run's.
    pub fn new(incarnation: u16) -> Self {
        Self {
            requests: VecDeque::new(),
            oldest_tag: fastrand::u32(..=TAG_MASK),
            incarnation,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.requests.iter().map(|request| request.bytes).sum()
    }

    /// Gives the request its tag.
    pub fn add(&mut self, request: &mut Record) {
        request.tag = (self.oldest_tag + self.requests.len() as u32) & TAG_MASK;
        self.requests.push_back(Request {
            kind: request.kind,
            address: request.address,
            bytes: request.length(),
            failed: false,
        });
    }

    /// Whether a record responds to one of these.
    pub fn awaits(&self, record: &Record) -> bool {
        let place = record.tag.wrapping_sub(self.oldest_tag) & TAG_MASK;
        is_response(record) && !self.is_late(record) && (place as usize) < self.requests.len()
    }

    /// Whether it responds to a request from an earlier life of the link.
    pub fn is_late(&self, record: &Record) -> bool {
        is_response(record) && ((record.key as u16).wrapping_sub(self.incarnation) as i16) < 0
    }

    /// Takes a response that is awaited. Returns its status, or what the target did wrong.
    pub fn settle(&mut self, response: &Record) -> Result<Status, &'static str> {
        let oldest = (self.requests.front_mut()).filter(|_| response.tag == self.oldest_tag);
        let status = oldest.ok_or("responded out of order")?.take(response)?;
        if !response.more {
            self.requests.pop_front();
            self.oldest_tag = (self.oldest_tag + 1) & TAG_MASK;
        }
        Ok(status)
    }
}

impl Request {
    fn take(&mut self, response: &Record) -> Result<Status, &'static str> {
        let (is_read, length) = (self.kind == Kind::Read, response.length());
        match (response.kind, Status::from_code(response.detail)) {
            (Kind::Answer, Some(Status::Done)) if !is_read && !response.more => Ok(Status::Done),
            (Kind::Answer, Some(Status::Malformed)) => Err("could not make sense of a request"),
            (Kind::Answer, Some(status @ (Status::Refused | Status::RemoteFault)))
                if is_read || !response.more =>
            {
                // Each stands for a byte at least, so a target cannot send them for ever.
                self.failed = true;
                self.bytes = (self.bytes.checked_sub(1)).ok_or("returned too many pieces")?;
                Ok(status)
            }
            (Kind::Data, Some(Status::Done)) if is_read => {
                let follows = response.address as u16 == self.address as u16
                    && response.more == (length < self.bytes);
                if length > self.bytes || !(follows || self.failed) {
                    return Err("returned other bytes than were asked for");
                }
                self.address += length as u64;
                self.bytes -= length;
                Ok(Status::Done)
            }
            _ => Err("gave a response that does not fit its request"),
        }
    }
}

fn is_response(record: &Record) -> bool {
    matches!(record.kind, Kind::Answer | Kind::Data)
}
