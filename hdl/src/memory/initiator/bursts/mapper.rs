use super::Cover;
use crate::build::{constant, several};
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{LaneIndex, Sink, Source, Stage};

/// Makes a request of what a burst covers, by the first window that has its page. If there is
/// nothing to ask, it makes the `Answer`.
///
/// Latency 3; one every other cycle. `parcels.ready` must come early. Reset empties it.
#[derive(Module, Default)]
pub struct Mapper<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub windows: Vec<Signal<In, Window>>,
    pub covers: Sink<Cover>,
    /// Goes with `covers`.
    pub item: Signal<In, T>,
    pub parcels: Source<Parcel>,
    /// Both go with `parcels`.
    pub cover: Signal<Out, Cover>,
    pub mapped_item: Signal<Out, T>,
    compared: Stage<Cover>,
    compared_item: Reg<T>,
    hits: Vec<Reg<Bit>>,
    chosen: Stage<Cover>,
    chosen_item: Reg<T>,
    /// Here `first_page` is the burst's page in the window.
    window: Reg<Window>,
    exit: Stage<Parcel>,
    exit_cover: Reg<Cover>,
    exit_item: Reg<T>,
    hit: Signal<Local, Window>,
    run: Signal<Local, Cover>,
    kind: Const<Kind>,
    top_lane: Const<LaneIndex>,
    closed: Const<Window>,
    blank: Const<Parcel>,
}

impl<T: Synth> Mapper<T> {
    pub fn new(kind: Kind, windows: usize, beat_bytes: usize) -> Self {
        Self {
            windows: several(windows, |_| Signal::default()),
            compared: Stage::new(),
            compared_item: Reg::no_reset(),
            hits: several(windows, |_| Reg::no_reset()),
            chosen: Stage::new(),
            chosen_item: Reg::no_reset(),
            window: Reg::no_reset(),
            exit: Stage::refilling(),
            exit_cover: Reg::no_reset(),
            exit_item: Reg::no_reset(),
            kind: Const::new(kind),
            top_lane: constant(beat_bytes - 1),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Mapper<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            compared_item,
            chosen_item,
            window,
            exit_cover,
            exit_item
        );
        clock!(self, clock, compared, chosen, exit);
        Sink::<Cover>::link(&mut self.covers, &mut self.compared.sink);
        Source::<Cover>::join(&mut self.compared.source, &mut self.chosen.sink);
        self.exit.sink.valid.next = self.chosen.source.valid.val();
        self.chosen.source.ready.next = self.exit.sink.ready.val();
        Source::<Parcel>::link(&mut self.parcels, &mut self.exit.source);
        self.cover.next = self.exit_cover.q.val();
        self.mapped_item.next = self.exit_item.q.val();

        self.hit.next = self.closed.val();
        for index in 0..self.hits.len() {
            dff_setup!(self, clock, hits[index]);
            if self.compared.loads.val() {
                self.hits[index].d.next = self.windows[index].val().open
                    && self.covers.data.val().page >= self.windows[index].val().first_page
                    && self.covers.data.val().page <= self.windows[index].val().last_page;
            }
            if self.hits[self.hits.len() - 1 - index].q.val() {
                self.hit.next = self.windows[self.hits.len() - 1 - index].val();
            }
        }
        if self.compared.loads.val() {
            self.compared_item.d.next = self.item.val();
        }
        if self.chosen.loads.val() {
            self.chosen_item.d.next = self.compared_item.q.val();
            self.window.d.next = self.hit.val();
            self.window.d.next.first_page =
                self.compared.source.data.val().page - self.hit.val().first_page;
        }

        self.run.next = self.chosen.source.data.val();
        self.exit.sink.data.next = self.blank.val();
        self.exit.sink.data.next.node = self.window.q.val().node;
        self.exit.sink.data.next.key = self.window.q.val().key;
        self.exit.sink.data.next.address =
            (bit_cast::<48, 36>(self.window.q.val().remote_page + self.window.q.val().first_page)
                << 12)
                | bit_cast::<48, 12>(self.run.val().first);
        self.exit.sink.data.next.last =
            bit_cast::<16, 12>(self.run.val().top - self.run.val().first);
        self.exit.sink.data.next.lane = self.run.val().first.get_bits::<6>(0) & self.top_lane.val();
        self.exit.sink.data.next.more = self.run.val().more;
        self.exit.sink.data.next.laden = self.kind.val() == Kind::Write && !self.run.val().empty;
        if self.run.val().invalid {
            self.exit.sink.data.next.status = Status::Invalid;
        } else if !self.window.q.val().open {
            self.exit.sink.data.next.status = Status::Unmapped;
        } else if !self.run.val().empty {
            self.exit.sink.data.next.kind = self.kind.val();
        }
        if self.exit.loads.val() {
            self.exit_cover.d.next = self.run.val();
            self.exit_item.d.next = self.chosen_item.q.val();
        }
    }
}
