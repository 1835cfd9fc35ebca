//! The fields of records, commands and completions, and the wires that name them.

use ttpgen_spec::memory::command::{COMMAND_BYTES, COMPLETION_BYTES};

use crate::prelude::*;

pub type CommandWord = Bits<{ 8 * COMMAND_BYTES }>;
pub type CompletionWord = Bits<{ 8 * COMPLETION_BYTES }>;

/// Declares a record of the fields in a word of `$width` bits, and the blocks named of those that
/// convert it.
macro_rules! fields {
    ($fields:ident, $width:tt $(, read by $reader:ident)? $(, written by $writer:ident)?; $list:tt) => {
        fields!(@record $fields $list);
        $(fields!(@reader $reader $fields $width $list);)?
        $(fields!(@writer $writer $fields $width $list);)?
    };
    (@record $fields:ident [$($(#[$doc:meta])* $name:ident: $low:tt, $bits:tt;)+]) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
        pub struct $fields {
            $($(#[$doc])* pub $name: Bits<$bits>,)+
        }
    };
    (@reader $reader:ident $fields:ident $width:tt [$($(#[$doc:meta])* $name:ident: $low:tt, $bits:tt;)+]) => {
        /// Names the fields of a word. Wires only.
        #[derive(Module, Default)]
        pub struct $reader {
            pub image: Signal<In, Bits<$width>>,
            pub fields: Signal<Out, $fields>,
        }

        impl Logic for $reader {
            #[hdl_gen]
            fn update(&mut self) {
                $(self.fields.next.$name = self.image.val().get_bits::<$bits>($low);)+
            }
        }
    };
    (@writer $writer:ident $fields:ident $width:tt [$($(#[$doc:meta])* $name:ident: $low:tt, $bits:tt;)+]) => {
        /// Lays fields out in a word, with zeros between. Wires only.
        #[derive(Module, Default)]
        pub struct $writer {
            pub fields: Signal<In, $fields>,
            pub image: Signal<Out, Bits<$width>>,
        }

        impl Logic for $writer {
            #[hdl_gen]
            fn update(&mut self) {
                self.image.next = $((bit_cast::<$width, $bits>(self.fields.val().$name) << $low))|+;
            }
        }
    };
}

macro_rules! header {
    ($($list:tt)+) => {
        fields!(Header, 320, read by HeaderReader, written by HeaderWriter; [$($list)+]);
    };
}
ttpgen_spec::with_record_fields!(header);

macro_rules! command {
    ($($list:tt)+) => {
        fields!(Command, 320, read by CommandReader, written by CommandWriter; [$($list)+]);
    };
}
ttpgen_spec::with_command_fields!(command);

macro_rules! completion {
    ($($list:tt)+) => {
        fields!(Completion, 192, written by CompletionWriter; [$($list)+]);
    };
}
ttpgen_spec::with_completion_fields!(completion);

macro_rules! group {
    ($($list:tt)+) => {
        fields!(Group, 64, read by GroupReader; [$($list)+]);
    };
}
ttpgen_spec::with_group_fields!(group);

macro_rules! call {
    ($($list:tt)+) => {
        fields!(Call, 64, read by CallReader, written by CallWriter; [$($list)+]);
    };
}
ttpgen_spec::with_call_fields!(call);

/// Commands from user logic.
#[derive(LogicInterface, Default)]
pub struct CommandsIn {
    pub tdata: Signal<In, CommandWord>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
}

/// Completions to user logic.
#[derive(LogicInterface, Default)]
pub struct CompletionsOut {
    pub tdata: Signal<Out, CompletionWord>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
}
