//! The whole core in lockstep, talking to itself over a wire that damages some frames.

use std::cell::Cell;
use std::thread;

use ttpgen_hdl::Core;
use ttpgen_hdl::prelude::*;
use ttpgen_spec::config::Config;

use crate::lockstep::{Schedule, lockstep_for};

#[test]
fn the_verilog_of_the_core_does_what_its_rust_does() {
    // Blocks hold their children by value, so a core needs more stack than a test is given.
    let roomy = thread::Builder::new().stack_size(64 << 20);
    roomy.spawn(talk_in_lockstep).unwrap().join().unwrap();
}

fn talk_in_lockstep() {
    let settings = [
        "vcs=1",
        "max_links=4",
        "clock=10 MHz",
        "line_rate=100 Mb/s",
        "max_frame_age=1 us",
        "min_timeout=8 us",
        "first_timeout=8 us",
    ];
    let core = Core::<64, 8, 1>::new(&Config::from_settings("10g", &settings).unwrap());
    let schedule = Schedule {
        cycles: 700,
        in_reset: |cycle| cycle < 16,
    };
    let beats_received = Cell::new(0);
    lockstep_for(&schedule, "", core, |core, clock, random| {
        core.clock.next = clock;
        core.local_mac.next = 0x98ED_5C00_0001.into();

        let sent = &mut core.s_axis_vc[0];
        sent.tvalid.next = random.below(4) == 0;
        sent.tdata.next = random.bits();
        sent.tkeep.next = Bits::mask();
        sent.tlast.next = random.bit();
        sent.tdest.next = 1.into();
        core.m_axis_vc[0].tready.next = true;
        beats_received
            .set(beats_received.get() + u32::from(clock.clk && core.m_axis_vc[0].tvalid.val()));

        core.m_axis_mac.tready.next = true;
        core.s_axis_mac.tvalid.next = core.m_axis_mac.tvalid.val();
        core.s_axis_mac.tdata.next = core.m_axis_mac.tdata.val();
        core.s_axis_mac.tkeep.next = core.m_axis_mac.tkeep.val();
        core.s_axis_mac.tlast.next = core.m_axis_mac.tlast.val();
        core.s_axis_mac.tuser.next = random.below(16) == 0;

        core.s_axil.arvalid.next = true;
        core.s_axil.rready.next = true;
        core.s_axil.araddr.next = (0x2000 + 4 * random.below(20)).to_bits();
    });
    assert!(
        beats_received.get() > 10,
        "only {beats_received:?} beats came back"
    );
}
