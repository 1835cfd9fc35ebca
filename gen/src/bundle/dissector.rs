//! The Wireshark dissector of a bundle.

use askama::Template;
use ttpgen_spec::config::Config;
use ttpgen_spec::fabric;
use ttpgen_spec::header::{self, Flag, Opcode};
use ttpgen_spec::link::framed::{self, MessageKind};
use ttpgen_spec::memory::{Form, Kind, record};
use ttpgen_spec::network::udp;

use super::declared::{self, Field, names};
use super::papers::VERSION;

const ETHERNET_BYTES: usize = header::ETHER_TYPE.offset + header::ETHER_TYPE.bytes;

#[derive(Template)]
#[template(path = "dissector.lua", escape = "none")]
struct Dissector<'a> {
    config: &'a Config,
    /// With the bits in each one's unit.
    layouts: [(&'static str, usize, &'static [Field]); 4],
    flags: [(&'static str, &'static [Flag]); 3],
    values: [(&'static str, Vec<String>); 4],
}

pub fn render(config: &Config) -> askama::Result<String> {
    let dissector = Dissector {
        config,
        layouts: [
            ("HEADER", 8, declared::HEADER),
            ("COMPACT", 1, declared::COMPACT),
            ("TAG", 1, declared::TAG),
            ("RECORD", 1, declared::RECORD),
        ],
        flags: [
            (header::FEATURES.name, header::FEATURE_BITS),
            (header::FLAGS.name, header::FLAG_BITS),
            (header::STEERING.name, fabric::STEERING_BITS),
        ],
        values: [
            (header::OPCODE.name, names(Opcode::ALL)),
            (framed::MESSAGE.name, names(MessageKind::ALL)),
            ("kind", names(Kind::ALL)),
            ("form", names(Form::ALL)),
        ],
    };
    dissector.render()
}
