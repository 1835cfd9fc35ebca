//! A first pass over a capture, to choose the node that the core stands for.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ttpgen_spec::config::Config;
use ttpgen_spec::network::vlan::ID_MASK;

use crate::capture::read_capture;
use crate::frame::{Frame, Opcode, mac_text};

/// The most addresses that an error lists.
const LISTED: usize = 8;

pub(super) struct Survey {
    /// A frame for the node, whose addresses the core takes.
    pub sample: Frame,
    pub frames: u64,
}

impl Survey {
    /// The registers that give the core the node's IP address, port and VLAN.
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let Frame { datagram, tag, .. } = self.sample;
        let udp = datagram.map(|ip| [("ip_address", ip.destination), ("udp_port", ip.port.into())]);
        let vlan = tag.map(|control| ("vlan_id", u32::from(control) & ID_MASK as u32));
        udp.into_iter().flatten().chain(vlan)
    }
}

/// Without `node`, picks the one that the first OPEN, or else the first frame, is sent to.
pub(super) fn survey(config: &Config, path: &Path, node: Option<u32>) -> Result<Survey> {
    let (mut frames, mut opened, mut first, mut asked) = (0, None, None, None);
    let (mut others, mut remedy) = (BTreeSet::new(), None);
    read_capture(path, |captured| {
        frames = captured.number;
        let frame = Frame::parse(captured.bytes).filter(|frame| !is_multicast(frame.destination));
        let Some(frame) = frame else { return Ok(()) };
        if let Some(settings) = missing_settings(config, &frame) {
            remedy.get_or_insert(settings);
            return Ok(());
        }
        for (chosen, fits) in [
            (&mut first, true),
            (&mut opened, frame.opcode == Opcode::Open),
            (&mut asked, Some(frame.destination_node()) == node),
        ] {
            *chosen = chosen.take().or_else(|| fits.then(|| frame.clone()));
        }
        others.extend((others.len() < LISTED).then(|| receiver_text(&frame)));
        Ok(())
    })?;
    let name = path.display();
    ensure!(frames > 0, "{name} holds no frames");
    let usual = opened.or(first).with_context(|| match remedy {
        Some(settings) => {
            format!("the TTPoE in {name} is not in the form that this core speaks\n  remedy: add {settings}")
        }
        None => format!("none of the {frames} frames in {name} is TTPoE"),
    })?;
    let sample = node.map_or(Ok(usual), |node| {
        asked.with_context(|| {
            format!(
                "no frame in {name} is sent to node {node:06x}\n  remedy: choose one of {}",
                Vec::from_iter(others).join(", ")
            )
        })
    })?;
    Ok(Survey { sample, frames })
}

/// The arguments that would make the core speak as `frame` does, if it does not.
fn missing_settings(config: &Config, frame: &Frame) -> Option<String> {
    let encapsulation = frame.datagram.map_or("ethernet", |_| "udp");
    let vlan = (frame.tag).map_or("none".to_owned(), |tag| (tag & ID_MASK as u16).to_string());
    let vlan_fits = match frame.tag {
        Some(_) => config.network_vlan.is_some(),
        None => config.network_vlan.unwrap_or(0) == 0,
    };
    let settings = [
        (config.is_udp() != frame.datagram.is_some())
            .then(|| format!("--set network.encapsulation={encapsulation}")),
        (!vlan_fits).then(|| format!("--set network.vlan={vlan}")),
    ];
    let settings: Vec<_> = settings.into_iter().flatten().collect();
    (!settings.is_empty()).then(|| settings.join(" "))
}

fn receiver_text(frame: &Frame) -> String {
    match frame.datagram {
        Some(ip) => format!(
            "{:06x} ({})",
            frame.destination_node(),
            Ipv4Addr::from(ip.destination)
        ),
        None => mac_text(frame.destination),
    }
}

fn is_multicast(address: u64) -> bool {
    address >> 40 & 1 != 0
}
