//! Two cores that have only their configuration, against cocotbext-axi's models in Icarus.

use std::fs;

use ttpgen_gen::Bundle;
use ttpgen_spec::config::Sources;

use super::cocotb_runner::run_bench;

#[test]
#[ignore = "slow: make test-slow"]
fn two_cores_without_a_cpu_agree_with_cocotbext_axi() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("pair.toml");
    fs::write(&file, include_str!("pair.toml"))?;
    fs::write(folder.path().join("pair.v"), include_str!("pair.v"))?;
    let sources = Sources {
        file: Some(file),
        ..Sources::default()
    };
    Bundle::new(&sources.resolve()?)?.write(folder.path().join("core"))?;
    run_bench(include_str!("cocotb_pair.py"), folder.path());
    Ok(())
}
