//! What software sees: registers, counters and events.

mod counts;
mod events;
mod links;
mod scheduler;
mod settings;

pub use counts::Counts;
use counts::{COUNTER_COUNT, Tally};
use events::EventQueue;
pub use links::EntryView;
use links::LinksPage;
use scheduler::SchedulerPage;
use settings::SettingsPage;
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::COUNTERS_PAGE;

use super::sizes::Sizes;
use super::types::*;
use crate::bus::{Axil, AxilBridge, Bus, CountersPage, Value};
use crate::prelude::*;
use crate::stream::{EventsOut, Source};

/// The registers, counters and events. Data flows without any of them being touched.
#[derive(Module, Default)]
pub struct Control {
    pub clock: Signal<In, Domain>,
    pub axil: Axil,
    pub events: EventsOut,
    pub settings: Signal<Out, Settings>,
    pub policy: Signal<Out, Policy>,
    pub limits: Signal<Out, Limits>,
    pub silent: Signal<In, Bit>,
    pub mac_down: Signal<In, Bit>,
    pub commands: Source<Command>,
    pub view: Signal<In, EntryView>,
    pub notice: Signal<In, Event>,
    pub rx_counts: Signal<In, Counts>,
    pub link_counts: Signal<In, Counts>,
    pub tx_counts: Signal<In, Counts>,
    /// The pages of other blocks.
    pub bus: Signal<Out, Bus>,
    pub layer_read_data: Signal<In, Value>,
    pub layer_busy: Signal<In, Bit>,
    bridge: AxilBridge,
    settings_page: SettingsPage,
    counters_page: CountersPage<COUNTER_COUNT>,
    links_page: LinksPage,
    scheduler_page: SchedulerPage,
    tally: Tally,
    event_queue: EventQueue,
}

impl Control {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            settings_page: SettingsPage::new(config),
            counters_page: CountersPage::new(COUNTERS_PAGE),
            tally: Tally::new(4),
            links_page: LinksPage::new(sizes),
            scheduler_page: SchedulerPage::new(config),
            event_queue: EventQueue::new(sizes),
            ..Self::default()
        }
    }
}

impl Logic for Control {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            bridge,
            settings_page,
            counters_page,
            links_page,
            scheduler_page,
            tally,
            event_queue
        );
        Axil::link(&mut self.axil, &mut self.bridge.axil);
        self.bridge.read_data.next = self.settings_page.read_data.val()
            | self.counters_page.read_data.val()
            | self.links_page.read_data.val()
            | self.scheduler_page.read_data.val()
            | self.layer_read_data.val();
        self.bridge.busy.next =
            self.counters_page.busy.val() || self.links_page.busy.val() || self.layer_busy.val();
        self.bus.next = self.bridge.bus.val();

        self.settings_page.bus.next = self.bridge.bus.val();
        self.settings_page.status.next = bits::<3>(0)
            .replace_bit(0, self.silent.val())
            .replace_bit(1, self.mac_down.val())
            .replace_bit(2, self.event_queue.port.tvalid.val());
        self.settings.next = self.settings_page.settings.val();

        self.tally.from[0].next = self.rx_counts.val();
        self.tally.from[1].next = self.link_counts.val();
        self.tally.from[2].next = self.tx_counts.val();
        self.tally.from[3].next = self.event_queue.counts.val();
        self.counters_page.steps.next = self.tally.steps.val();
        self.counters_page.bus.next = self.bridge.bus.val();

        self.links_page.bus.next = self.bridge.bus.val();
        self.links_page.view.next = self.view.val();
        Source::<Command>::link(&mut self.commands, &mut self.links_page.commands);

        self.scheduler_page.bus.next = self.bridge.bus.val();
        self.scheduler_page.limit_refused.next = self.links_page.limit_refused.val();
        self.policy.next = self.scheduler_page.policy.val();
        self.limits.next = self.scheduler_page.limits.val();

        self.event_queue.notice.next = self.notice.val();
        EventsOut::link(&mut self.events, &mut self.event_queue.port);
    }
}
