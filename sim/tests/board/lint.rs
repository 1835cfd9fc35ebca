//! The image's Verilog passes Verilator's every check.

use std::fs;

use anyhow::Result;
use ttpgen_gen::verilog::emit;
use ttpgen_hdl::image::{echo, rgmii};
use ttpgen_tools::{Tool, run};

use crate::builds::{choices, image};

#[test]
fn the_image_and_the_echo_have_no_warning() -> Result<()> {
    lint(&["data_width=128", "vcs=2"])
}

#[test]
fn nor_have_they_with_memory_on_the_outer_vcs() -> Result<()> {
    lint(&["memory.enabled=true", "memory.response_vc=2"])
}

fn lint(settings: &[&str]) -> Result<()> {
    let image = image("ecpix5", settings, &choices(1))?;
    for block in [rgmii(image.config(), image.fit()), echo(image.config())] {
        let (design, folder) = (emit(&*block, "ttp")?, tempfile::tempdir()?);
        let mut verilator = Tool::Verilator.find()?.command();
        verilator.args(["--lint-only", "-Wall", "--top-module", &design.top]);
        for module in design.modules {
            let name = module.name + ".v";
            fs::write(folder.path().join(&name), module.text)?;
            verilator.arg(name);
        }
        run(verilator.current_dir(&folder))?;
    }
    Ok(())
}
