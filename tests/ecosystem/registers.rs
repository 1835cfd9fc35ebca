//! The C header and the SystemRDL, read by their compilers and held to the declarations.

use ttpgen_spec::config::Config;
use ttpgen_spec::registers::{self, Access, Register};

use crate::common::Scratch;

/// Between them they have every page.
const DESIGNS: [(&str, &[&str]); 4] = [
    (
        "ttp_endpoint",
        &[
            "mac.adapter=true",
            "network.encapsulation=udp",
            "network.vlan=5",
            "scheduler.rate_limits=true",
            "congestion.window=adaptive",
        ],
    ),
    (
        "ttp_core",
        &[
            "memory.enabled=true",
            "memory.collectives=true",
            "fabric.enabled=true",
        ],
    ),
    ("ttp_link", &["top=link", "link.llr=true"]),
    ("ttp_switch", &["top=switch", "ports=2"]),
];

const C_PROGRAM: &str = r#"
#include <stdio.h>
#include HEADER
#include HEADER
#define SHOW(name, NAME) printf(#name " %x %x %x\n", TTP_ADDR_##NAME, TTP_MASK_##NAME, TTP_RESET_##NAME);
int main(void) {
    TTP_REGISTERS(SHOW)
    return 0;
}
"#;

/// The figures of the manual.
const C_WORDS: &str = r#"
#include "ttp_core.h"
_Static_assert(TTP_EVENT_NODE_LOW == 16 && TTP_EVENT_UNKNOWN_BITS == 24 && TTP_EVENT_KIND_GIVEN_UP == 4, "");
_Static_assert(TTP_COMMAND_REMOTE_LOW == 128 && TTP_COMPLETION_ARRIVAL_LOW == 40 && TTP_GROUP_RANK_LOW == 16, "");
_Static_assert(TTP_OPERATION_REDUCE == 5 && TTP_OPERATION_ALL_REDUCE == 17 && TTP_ATOMIC_COMPARE_SWAP == 2, "");
"#;

const PYTHON_PROGRAM: &str = r#"
import sys
from systemrdl import RDLCompiler
compiler = RDLCompiler()
compiler.compile_file(sys.argv[1])
for register in compiler.elaborate().top.registers():
    [field] = register.fields()
    mask, reset = 2**field.width - 1 << field.lsb, field.get_property("reset")
    access, meaning = field.get_property("sw").name, register.get_property("desc")
    print(f"{register.inst_name} {register.absolute_address:x} {mask:x} {reset:x} {access} {meaning}")
"#;

#[test]
fn gcc_and_systemrdl_compiler_find_every_register() {
    for (top, settings) in DESIGNS {
        let (scratch, config) = (
            Scratch::new(),
            Config::from_settings("10g", settings).unwrap(),
        );
        scratch.succeed(&format!("generate --set {} -o .", settings.join(" --set ")));
        let table = |more: fn(&Register) -> String| {
            let line = |it: &Register| {
                let (mask, reset) = ((1u64 << it.bits) - 1, (it.reset)(&config));
                format!(
                    "{} {:x} {mask:x} {reset:x}{}\n",
                    it.name,
                    it.address,
                    more(it)
                )
            };
            String::from_iter(registers::of(&config).iter().map(line))
        };

        scratch.write("show.c", C_PROGRAM);
        for compiler in ["gcc -std=c89", "g++ -x c++"] {
            let flags = format!("-Wall -Wextra -pedantic -Werror '-DHEADER=\"{top}.h\"'");
            let printed = scratch.run(&format!("{compiler} {flags} show.c && ./a.out"));
            assert_eq!(printed, table(|_| String::new()));
        }
        if config.memory_enabled {
            scratch.write("words.c", C_WORDS);
            scratch.run("gcc -c words.c");
        }

        scratch.write("show.py", PYTHON_PROGRAM);
        let with_access = |register: &Register| match register.access {
            Access::Constant | Access::Read => format!(" r {}", register.doc()),
            Access::ReadWrite => format!(" rw {}", register.doc()),
            Access::Write => format!(" w {}", register.doc()),
        };
        let printed = scratch.run(&format!("python3 show.py {top}.rdl 2>&1"));
        assert_eq!(printed, table(with_access));
    }
}
