//! A first pass over a capture, to choose the node that the core stands for.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::capture::read_capture;
use crate::frame::{Frame, Opcode, mac_text, node_of};

/// The most addresses that an error lists.
const LISTED: usize = 8;

pub(super) struct Survey {
    /// The MAC address that the core takes.
    pub address: u64,
    pub frames: u64,
}

/// Without `node`, picks the one that the first OPEN, or else the first frame, is sent to.
pub(super) fn survey(path: &Path, node: Option<u32>) -> Result<Survey> {
    let (mut frames, mut opened, mut first, mut asked) = (0, None, None, None);
    let mut others = BTreeSet::new();
    read_capture(path, |captured| {
        frames = captured.number;
        if let Some(frame) =
            Frame::parse(captured.bytes).filter(|frame| !is_multicast(frame.destination))
        {
            let to = Some(frame.destination);
            first = first.or(to);
            opened = opened.or(to.filter(|_| frame.opcode == Opcode::Open));
            asked = asked.or(to.filter(|&to| Some(node_of(to)) == node));
            others.extend(to.filter(|_| others.len() < LISTED));
        }
        Ok(())
    })?;
    let name = path.display();
    ensure!(frames > 0, "{name} holds no frames");
    let usual = opened.or(first).with_context(|| {
        format!("none of the {frames} frames in {name} is TTPoE over plain Ethernet; the core speaks neither UDP nor VLAN tags")
    })?;
    let address = node.map_or(Ok(usual), |node| {
        let known: Vec<_> = others.into_iter().map(mac_text).collect();
        asked.with_context(|| {
            format!(
                "no frame in {name} is sent to node {node:06x}\n  remedy: choose one of {}",
                known.join(", ")
            )
        })
    })?;
    Ok(Survey { address, frames })
}

fn is_multicast(address: u64) -> bool {
    address >> 40 & 1 != 0
}
