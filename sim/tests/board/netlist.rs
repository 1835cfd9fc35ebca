//! What Yosys makes of an image still carries traffic.

use std::fs;
use std::path::Path;

use anyhow::Result;
use ttpgen_gen::verilog::Module;
use ttpgen_sim::board::{RgmiiModel, SimulatedBoard, with_models};
use ttpgen_sim::harness::PartModel;
use ttpgen_spec::registers::*;
use ttpgen_tools::{Tool, run};

use crate::builds::{Build, choices, image};
use crate::rig::*;

/// Puts Yosys's own models in the place of its logic cells. Block RAMs, PLLs and I/O cells stay.
fn with_cells_flattened(netlist: &Path, top: &str) -> Result<String> {
    let name = netlist.file_name().unwrap().to_string_lossy();
    let script = format!(
        "read_verilog -defer -DNO_INCLUDES +/ecp5/common_sim.vh +/ecp5/ccu2c_sim.vh; \
         read_verilog {name}; hierarchy -top {top}; proc; flatten -wb -noscopeinfo; \
         opt_expr; opt_clean -purge; write_verilog -noattr flat.v"
    );
    let folder = netlist.parent().unwrap();
    let mut yosys = Tool::Yosys.find()?.command();
    run(yosys.current_dir(folder).args(["-q", "-p", &script]))?;
    Ok(fs::read_to_string(folder.join("flat.v"))?)
}

#[test]
#[ignore = "slow: make test-slow"]
fn the_synthesized_colorlight_image_carries_traffic() -> Result<()> {
    let mut choices = choices(2);
    choices.peer = Some(CORE);
    let image = image("colorlight-i9", &[], &choices)?;
    let folder = tempfile::tempdir()?;
    let mut design = image.design();
    design.modules = vec![Module {
        name: design.top.clone(),
        text: with_cells_flattened(&image.netlist(folder.path())?, &design.top)?,
    }];
    let design = with_models(design, &[("DP16KD", include_str!("DP16KD.v"))]);
    let build = Build {
        node: 2,
        model: RgmiiModel::of(&image, PartModel::of_netlist(&design, "ttp")?)?,
    };

    let mut rig = Rig::with_core(&build, 200.0)?;
    for number in 0..20 {
        let packet = rig.receive(2)?.data;
        assert_eq!(packet, test_packet(number, 8 + number as usize));
        rig.send(2, &packet);
    }
    rig.write(TESTER_MODE, CHECK)?;
    for (vc, size) in [(0, 1), (0, 1024), (1, 333), (1, 1024)] {
        rig.send(vc, &noise(size, size));
        assert_eq!(rig.receive(vc)?.data, noise(size, size));
    }
    rig.await_count(TESTER_PACKETS, 20)?;
    assert_eq!(rig.read(IMAGE_STATUS)?, LINK | TESTING);
    assert_eq!(rig.board.phy.tx.flaws, [""; 0]);
    Ok(())
}
