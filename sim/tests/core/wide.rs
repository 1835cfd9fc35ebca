//! The core at 256 and 512 bits.

use ttpgen_spec::config::Config;

use crate::support::*;

fn every_length(trial: &mut Trial) -> Result<()> {
    trial.config = Config::from_settings("dojo", &["max_links=16"])?;
    let mut rig = Rig::new(trial, 2)?;
    (1..=1100).for_each(|length| rig.send(0, 1, 0, length));
    rig.finish_unbroken()
}

#[test]
fn w512() {
    Trial::run(module_path!(), "dojo", every_length);
}
