use crate::prelude::*;
use crate::ttp::types::Opcode;

/// Names the opcode in a header. Combinational.
#[derive(Module, Default)]
pub struct OpcodeDecoder {
    pub code: Signal<In, Bits<6>>,
    pub known: Signal<Out, Bit>,
    pub opcode: Signal<Out, Opcode>,
    candidate: Signal<Local, Bits<4>>,
}

macro_rules! decoder {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => {
        impl Logic for OpcodeDecoder {
            #[hdl_gen]
            fn update(&mut self) {
                self.known.next = false;
                self.opcode.next = Opcode::Open;
                $(self.candidate.next = Opcode::$variant.into();
                if self.code.val().get_bits::<4>(0) == self.candidate.val() {
                    self.known.next = !self.code.val().get_bits::<2>(4).any();
                    self.opcode.next = Opcode::$variant;
                })+
            }
        }
    };
}
ttpgen_spec::with_opcodes!(decoder);
