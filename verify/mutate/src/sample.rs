//! Draws the faults. Each is chosen by a hash of its text, so a change elsewhere leaves it alone.

use std::collections::BTreeMap;

use anyhow::Result;
use sha2::{Digest, Sha256};
use ttpgen_fpga::{Board, Choices, Image};
use ttpgen_gen::Bundle;
use ttpgen_gen::verilog::Design;
use ttpgen_spec::config::{Config, Sources};

use crate::fault::{Fault, one_line};
use crate::verilog::{Module, Site};

/// Between them, these and the boards have every block. A block's faults come from the first with it.
const CONFIGURATIONS: [(&str, &str); 11] = [
    ("10g", ""),
    ("10g", "link.llr=true link.cbfc=true"),
    ("10g", "memory.enabled=true"),
    (
        "10g",
        "network.encapsulation=udp network.vlan=2730 network.side_port=true",
    ),
    ("dojo", ""),
    (
        "10g",
        "link.llr=true link.cbfc=true data_width=512 clock=322.265625MHz line_rate=100Gb/s",
    ),
    ("10g", "link.llr=true link.cbfc=true link.carrier=ue"),
    ("10g", "link.llr=true link.cbfc=true top=link"),
    (
        "10g",
        "link.llr=true link.cbfc=true top=link link.carrier=ue",
    ),
    ("10g", "top=mac_pcs"),
    ("25g", ""),
];
const BOARDS: [(&str, &str); 3] = [
    ("ecpix5", ""),
    ("ecpix5", "memory.enabled=true"),
    ("ecp5-evn", ""),
];

/// One fault in every block, and then more from anywhere, up to `count`.
pub fn draw(count: usize, seed: u64) -> Result<Vec<Fault>> {
    let mut blocks: BTreeMap<String, Vec<(u64, Fault)>> = BTreeMap::new();
    for design in designs()? {
        let modules = design.modules.iter();
        let modules = modules.filter_map(|module| Module::new(&module.name, "ttp", &module.text));
        let new: Vec<_> = (modules.filter(|it| !blocks.contains_key(it.block()))).collect();
        for module in new {
            let block = blocks.entry(module.block().to_owned()).or_default();
            block.extend(candidates(&module, seed));
        }
    }
    let (mut chosen, mut rest) = (Vec::new(), Vec::new());
    for mut faults in blocks.into_values() {
        faults.sort_by_key(|&(lot, _)| lot);
        let mut faults = faults.into_iter();
        chosen.extend(faults.next());
        rest.extend(faults);
    }
    rest.sort_by_key(|&(lot, _)| lot);
    rest.truncate(count.saturating_sub(chosen.len()));
    let mut faults = Vec::from_iter(chosen.into_iter().chain(rest).map(|(_, fault)| fault));
    faults.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(faults)
}

fn designs() -> Result<Vec<Design>> {
    let mut designs = Vec::new();
    for (preset, settings) in CONFIGURATIONS {
        let settings = Vec::from_iter(settings.split_whitespace());
        let bundle = Bundle::new(&Config::from_settings(preset, &settings)?)?;
        designs.push(bundle.endpoint().unwrap_or(bundle.design()).clone());
    }
    for (board, settings) in BOARDS {
        let sources = Sources {
            settings: settings.split_whitespace().map(String::from).collect(),
            ..Sources::default()
        };
        let board = Board::find(board)?;
        let image = Image::new(&board, &board.config(&sources)?, &Choices::default())?;
        designs.push(image.design());
    }
    Ok(designs)
}

/// A fault for each statement of logic, or for each wire in a module of wires alone, with its lot.
fn candidates(module: &Module, seed: u64) -> Vec<(u64, Fault)> {
    let mut sites = module.sites();
    sites.retain(|site| !site.edits(0).is_empty());
    if sites.iter().any(Site::is_logic) {
        sites.retain(Site::is_logic);
    }
    let candidate = |site: &Site| {
        let hash = |purpose: &str| hash(&format!("{seed} {purpose} {} {}", module.name, site.key));
        let edits = site.edits(hash("bit") as u16 as usize);
        let edit = edits[hash("edit") as usize % edits.len()];
        let (
            text,
            Site {
                statement, span, ..
            },
        ) = (&module.text, site);
        let (head, tail) = (statement.start..span.start, span.end..statement.end);
        let after = [&text[head], &site.edited(text, edit), &text[tail]].concat();
        let fault = Fault {
            name: format!("{}:{:04x}", module.name, hash(module.block()) as u16),
            block: module.block().to_owned(),
            module: module.name.clone(),
            site: site.key.clone(),
            edit,
            before: one_line(&text[statement.clone()]),
            after: one_line(&after),
        };
        (hash("lot"), fault)
    };
    sites.iter().map(candidate).collect()
}

pub fn hash(text: &str) -> u64 {
    let digest = Sha256::digest(text);
    (digest[..8].iter()).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}
