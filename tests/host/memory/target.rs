//! A stand-in for a memory pool: node 1, on the socket `wire`. Like a core, it never probes an
//! idle link, so it keeps those of a client that was killed.

use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::net::UnixListener;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread;
use std::time::{Duration, Instant};

use ttpgen_host::carrier::{Batch, FrameStream, await_input};
use ttpgen_host::{Engine, EventKind, Incoming, Link, Settings};
use ttpgen_spec::header::RECEIVER_LIFE;
use ttpgen_spec::memory::codec::{self, Record};
use ttpgen_spec::memory::{Form, Kind, Status};
use ttpgen_spec::node::mac;

use crate::support::Scratch;

pub const KEY: u32 = 0x5eed;
/// It crosses the end of the addresses' low word.
pub const REGION: Range<u64> = 0xFFFF_0000..0x1_0020_0000;
pub const REQUESTS: Link = Link { node: 0xfe, vc: 0 };
pub const RESPONSES: Link = Link { node: 0xfe, vc: 1 };
const PAGE: u64 = 4096;
const PIECE_BYTES: u64 = 1000;

/// It is given each request's responses before they leave.
type Twist = Box<dyn FnMut(&mut Vec<Record>, &mut Engine) + Send>;

pub struct State {
    pub memory: Vec<u8>,
    pub requests: Vec<Record>,
    pub engine: Engine,
    /// The share of arriving frames that is lost.
    pub loss: f64,
    twist: Twist,
}

pub struct Target(Arc<Mutex<State>>);

pub fn engine(settings: Settings) -> Engine {
    Engine::new(mac(1), settings, fastrand::u64(..)).unwrap()
}

impl Target {
    pub fn start(scratch: &Scratch) -> Self {
        let listener = UnixListener::bind(scratch.path("wire")).unwrap();
        listener.set_nonblocking(true).unwrap();
        let mut settings = Settings::default();
        settings.give_up = Duration::from_secs(60);
        let state = Arc::new(Mutex::new(State {
            memory: vec![0; (REGION.end - REGION.start) as usize],
            requests: Vec::new(),
            engine: engine(settings),
            loss: 0.0,
            twist: Box::new(|_, _| ()),
        }));
        let shared = Arc::downgrade(&state);
        thread::spawn(move || serve(&listener, &shared));
        Self(state)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn twist(&self, twist: impl FnMut(&mut Vec<Record>, &mut Engine) + Send + 'static) {
        let mut state = self.state();
        state.requests.clear();
        state.twist = Box::new(twist);
    }

    /// The same, but only for the request with this number.
    pub fn twist_one(&self, number: usize, twist: fn(&mut Vec<Record>, &mut Engine)) {
        let mut numbers = 0..;
        self.twist(move |responses, engine| {
            if numbers.next() == Some(number) {
                twist(responses, engine);
            }
        });
    }
}

fn serve(listener: &UnixListener, state: &Weak<Mutex<State>>) {
    let (mut client, start) = (None, Instant::now());
    while let Some(state) = state.upgrade() {
        if let Ok((socket, _)) = listener.accept() {
            client = Some(FrameStream::new(socket).unwrap());
        }
        let handles = client.iter().map(AsFd::as_fd).chain([listener.as_fd()]);
        await_input(handles, Duration::from_millis(5)).unwrap();
        let (mut arrived, mut leaving) = (Batch::default(), Batch::default());
        client.take_if(|client| client.receive(&mut arrived).is_err());
        let (mut state, now) = (state.lock().unwrap(), start.elapsed());
        let (loss, mut is_mute) = (state.loss, false);
        for frame in arrived.iter().filter(|_| fastrand::f64() >= loss) {
            is_mute |= state.accept(now, frame);
        }
        state.engine.transmit(now, |frame| leaving.push(frame));
        client
            .iter_mut()
            .filter(|_| !is_mute)
            .for_each(|to| to.send(leaving.iter()));
    }
}

impl State {
    fn news(&mut self) -> Vec<Incoming> {
        let engine = &mut self.engine;
        std::iter::from_fn(|| {
            engine
                .receive(REQUESTS.vc)
                .or_else(|| engine.receive(RESPONSES.vc))
        })
        .collect()
    }

    /// Returns whether the links have died of it.
    fn accept(&mut self, now: Duration, frame: &[u8]) -> bool {
        let mut has_died = false;
        self.news();
        self.engine.accept(now, frame);
        for incoming in self.news() {
            match incoming {
                Incoming::Piece(piece) => {
                    for request in codec::parse(&piece.data).unwrap() {
                        self.respond(request, RECEIVER_LIFE.read(frame) as u32);
                    }
                }
                // One link takes the other with it, and the frames that say so are lost.
                Incoming::Event(event) if event.kind == EventKind::Reset => {
                    self.engine.abort(REQUESTS);
                    self.engine.abort(RESPONSES);
                    has_died = true;
                }
                Incoming::Event(_) => {}
            }
        }
        has_died
    }

    fn respond(&mut self, request: Record, incarnation: u32) {
        let mut responses = self.carry_out(&request);
        for response in &mut responses {
            (response.tag, response.key) = (request.tag, incarnation);
        }
        (self.twist)(&mut responses, &mut self.engine);
        self.engine.take_loss(RESPONSES);
        for response in responses {
            self.engine
                .send(RESPONSES, &codec::pack(&[response]))
                .unwrap();
        }
        self.requests.push(request);
    }

    /// An atomic is a swap, whatever it asks for.
    fn carry_out(&mut self, request: &Record) -> Vec<Record> {
        let (start, end) = (request.address, request.address + request.length() as u64);
        let first = start - u64::from(request.before) * PAGE;
        let last = (start + u64::from(request.after) * PAGE) | (PAGE - 1);
        assert!(end - 1 <= last, "a record passes its After");
        if request.key != KEY || !REGION.contains(&first) || !REGION.contains(&last) {
            return vec![answer(Status::Refused)];
        }
        let index = |address: u64| (address - REGION.start) as usize;
        let (bytes, mut done) = (
            &mut self.memory[index(start)..index(end)],
            answer(Status::Done),
        );
        match request.kind {
            Kind::Write => bytes.copy_from_slice(&request.data),
            Kind::Atomic => {
                let mut old = [0; 8];
                old[..bytes.len()].copy_from_slice(bytes);
                bytes.copy_from_slice(&request.operand.to_le_bytes()[..bytes.len()]);
                (done.form, done.operand) = (Form::Full, u64::from_le_bytes(old));
            }
            _ => {
                let piece = |from: u64| {
                    let (address, to) = (from.max(start), end.min(from + PIECE_BYTES));
                    let data = &self.memory[index(address)..index(to)];
                    Record {
                        address: address & 0xFFFF,
                        more: to < end,
                        ..Record::new(Kind::Data, Form::Brief).carrying(data)
                    }
                };
                return (start & !7..end)
                    .step_by(PIECE_BYTES as usize)
                    .map(piece)
                    .collect();
            }
        }
        vec![done]
    }
}

fn answer(status: Status) -> Record {
    Record {
        detail: status.code(),
        ..Record::new(Kind::Answer, Form::Brief)
    }
}

/// Puts an Answer in a response's place.
pub fn fail(response: &mut Record, status: Status) {
    let Record { tag, key, more, .. } = *response;
    *response = Record {
        tag,
        key,
        more,
        ..answer(status)
    };
}
