//! The state machine of one link.
//!
//! Each frame, timer and request is first classed as one [`Trigger`]. The table then gives the
//! [`Cell`] for the trigger and the link's [`State`]. The hardware is expanded from the same rows.

mod actions;
mod table;
mod triggers;

use crate::declare::listed_enum;
use crate::event::EventKind;
use crate::header::Opcode;

/// Hands the states to a macro, in the order of their codes.
#[doc(hidden)]
#[macro_export]
macro_rules! with_states {
    ($then:ident) => {
        $then! {
            /// Where a link is in its life.
            State {
                /// No link. Packets may be waiting for one.
                Closed,
                /// Our OPEN awaits its answer.
                OpenSent,
                /// We answered an OPEN, and await proof that it was not a stale one.
                OpenRecd,
                /// Data flows.
                Open,
                /// All our data is acknowledged, and our CLOSE awaits its answer.
                CloseSent,
                /// The peer's CLOSE waits for data that is still under way.
                CloseRecd,
            }
        }
    };
}
with_states!(listed_enum);
crate::with_triggers!(listed_enum);
crate::with_actions!(listed_enum);

/// What a trigger does in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The frame to send. Its IDs come from the link as the actions leave it.
    pub send: Option<Opcode>,
    /// The next state, if it changes.
    pub next: Option<State>,
    /// The event to report. The end of a link is reported only if it was up or packets are lost.
    pub report: Option<EventKind>,
    /// What else happens to the link.
    pub actions: &'static [Action],
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

macro_rules! look_up {
    ($($trigger:ident in $($state:ident)|+ =>
        $(send $send:ident,)? $(go $next:ident,)? $(report $kind:ident,)? [$($action:ident),*];)+) => {
        /// The cell for `trigger` in `state`. Without one, nothing happens.
        pub fn cell(state: State, trigger: Trigger) -> Option<Cell> {
            match (trigger, state) {
                $((Trigger::$trigger, $(State::$state)|+) => Some(Cell {
                    send: optional!($(Opcode::$send)?),
                    next: optional!($(State::$next)?),
                    report: optional!($(EventKind::$kind)?),
                    actions: &[$(Action::$action),*],
                }),)+
                _ => None,
            }
        }
    };
}
crate::with_state_table!(look_up);
