//! The state table of `ttpgen_spec`, as logic. A flag for each name keeps it two gates deep.

use pastey::paste;

use crate::prelude::*;
use crate::ttp::types::{EventKind, Opcode, State};

macro_rules! flags {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => { paste! {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
        pub struct [<$name Flags>] {
            $($(#[$doc])* pub [<$variant:snake>]: Bit,)+
        }
    } };
}
ttpgen_spec::with_triggers!(flags);
ttpgen_spec::with_actions!(flags);

macro_rules! flags_and_encoder {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => { paste! {
        flags! { $(#[$about])* $name { $($(#[$doc])* $variant,)+ } }

        /// Turns a set of flags, of which at most one is high, into a code. Combinational.
        #[derive(Module, Default)]
        pub struct [<$name Encoder>] {
            pub flags: Signal<In, [<$name Flags>]>,
            /// The lowest code if no flag is high.
            pub code: Signal<Out, $name>,
            pub any: Signal<Out, Bit>,
            lowest: Const<$name>,
        }

        impl Logic for [<$name Encoder>] {
            #[hdl_gen]
            fn update(&mut self) {
                self.any.next = $(self.flags.val().[<$variant:snake>])||+;
                self.code.next = self.lowest.val();
                $(if self.flags.val().[<$variant:snake>] {
                    self.code.next = $name::$variant;
                })+
            }
        }
    } };
}

macro_rules! flagger {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => { paste! {
        /// Turns a code into a set of flags, of which none is high unless it is `valid`. Combinational.
        #[derive(Module, Default)]
        pub struct [<$name Flagger>] {
            pub code: Signal<In, $name>,
            pub valid: Signal<In, Bit>,
            pub flags: Signal<Out, [<$name Flags>]>,
        }

        impl Logic for [<$name Flagger>] {
            #[hdl_gen]
            fn update(&mut self) {
                $(self.flags.next.[<$variant:snake>] =
                    self.valid.val() && self.code.val() == $name::$variant;)+
            }
        }
    } };
}
ttpgen_spec::with_states!(flagger);
ttpgen_spec::with_opcodes!(flagger);
ttpgen_spec::with_states!(flags_and_encoder);
ttpgen_spec::with_opcodes!(flags_and_encoder);
ttpgen_spec::with_event_kinds!(flags_and_encoder);

/// The TTPoE state table: what a trigger does in a state. Combinational.
#[derive(Module, Default)]
pub struct Rules {
    pub state: Signal<In, StateFlags>,
    pub trigger: Signal<In, TriggerFlags>,
    /// The table has a cell for them.
    pub listed: Signal<Out, Bit>,
    /// The frame to send, if any.
    pub send: Signal<Out, OpcodeFlags>,
    /// The next state, if it changes.
    pub go: Signal<Out, StateFlags>,
    /// The event to report, if any.
    pub report: Signal<Out, EventKindFlags>,
    pub action: Signal<Out, ActionFlags>,
    no_frame: Const<OpcodeFlags>,
    no_state: Const<StateFlags>,
    no_report: Const<EventKindFlags>,
    no_action: Const<ActionFlags>,
}

macro_rules! rules {
    ($($trigger:ident in $($state:ident)|+ =>
        $(send $send:ident,)? $(go $next:ident,)? $(report $kind:ident,)? [$($action:ident),*];)+) => { paste! {
        impl Logic for Rules {
            #[hdl_gen]
            fn update(&mut self) {
                self.listed.next = false;
                self.send.next = self.no_frame.val();
                self.go.next = self.no_state.val();
                self.report.next = self.no_report.val();
                self.action.next = self.no_action.val();
                $(if self.trigger.val().[<$trigger:snake>] && ($(self.state.val().[<$state:snake>])||+) {
                    self.listed.next = true;
                    $(self.send.next.[<$send:snake>] = true;)?
                    $(self.go.next.[<$next:snake>] = true;)?
                    $(self.report.next.[<$kind:snake>] = true;)?
                    $(self.action.next.[<$action:snake>] = true;)*
                })+
            }
        }
    } };
}
ttpgen_spec::with_state_table!(rules);
