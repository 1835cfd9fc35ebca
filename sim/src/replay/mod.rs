//! Feeds a capture to a simulated core, which stands for one of the nodes in it.

mod report;
mod survey;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;

use crate::capture::{Captured, read_capture};
use crate::files::{Output, ensure_distinct};
use crate::frame::{self, Frame, Opcode, mac_text};
use crate::network::{Network, Setup};
use crate::progress;
pub use report::{Report, Step};
use survey::survey;

/// Time between frames is cut to this, which is ample for the core to answer.
const LONGEST_GAP: Duration = Duration::from_micros(10);

/// Which node to stand for, and what to record.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The low 24 bits of its MAC or IP address. By default, the node that the first OPEN is sent to.
    pub node: Option<u32>,
    /// Where to write the delivered payloads, end to end.
    pub output: Option<PathBuf>,
    /// Where to record the frames that go into the core and come out of it.
    pub pcap: Option<PathBuf>,
    /// Where to write a VCD waveform.
    pub wave: Option<PathBuf>,
}

/// Replays `capture`, telling `observe` of each step as it happens.
pub fn run(
    config: &Config,
    capture: &Path,
    options: &Options,
    observe: impl FnMut(Step) -> Result<()>,
) -> Result<Report> {
    let Options {
        node,
        output,
        pcap,
        wave,
    } = options.clone();
    ensure_distinct(&[
        ("capture to replay", Some(capture)),
        ("output", output.as_deref()),
        ("capture to write", pcap.as_deref()),
        ("waveform", wave.as_deref()),
    ])?;
    ensure!(
        !config.is_compact(),
        "a capture is replayed as plain TTPoE, which the compact header cannot carry\n  remedy: leave fabric.header out"
    );
    let survey = survey(config, capture, node)?;
    let address = survey.sample.destination;
    let cores = vec![(config.clone(), address)];
    let mut replay = Replay {
        output: output.as_deref().map(Output::create).transpose()?,
        network: Network::new(&Setup {
            cores,
            seed: 0,
            pcap,
            wave,
        })?,
        address,
        ip: survey.sample.datagram.map(|ip| ip.destination),
        newest_sent: HashMap::new(),
        last_time: None,
        report: Report {
            node: mac_text(address),
            frames: survey.frames,
            ..Report::default()
        },
        observe,
    };
    for (register, value) in survey.settings() {
        replay.network.write(0, register, value)?;
    }
    replay.network.wait_out_silence()?;

    let bar = progress::bar("Replaying", survey.frames);
    read_capture(capture, |captured| {
        bar.inc(1);
        bar.suspend(|| replay.take(captured))
    })?;
    replay.wait(LONGEST_GAP)?;

    replay.report.counters = replay.network.counters(0)?.into_iter().collect();
    replay.network.flush()?;
    replay.output.map_or(Ok(()), Output::finish)?;
    Ok(replay.report)
}

struct Replay<F> {
    network: Network,
    address: u64,
    ip: Option<u32>,
    /// For each link, the ID of the newest payload that the captured node sent.
    newest_sent: HashMap<(u32, u8), u32>,
    last_time: Option<Duration>,
    output: Option<Output>,
    report: Report,
    observe: F,
}

impl<F: FnMut(Step) -> Result<()>> Replay<F> {
    fn take(
        &mut self,
        Captured {
            number,
            time,
            bytes,
        }: Captured,
    ) -> Result<()> {
        let frame = Frame::parse(bytes);
        // Several nodes can be behind one MAC address, such as a router's.
        let datagram = frame.as_ref().and_then(|frame| frame.datagram).zip(self.ip);
        let is_to_us = datagram.is_none_or(|(datagram, own)| datagram.destination == own);
        let is_from_us = datagram.is_none_or(|(datagram, own)| datagram.source == own);
        if frame::destination(bytes) != Some(self.address) || !is_to_us {
            let own = frame.filter(|frame| frame.source == self.address && is_from_us);
            return own.map_or(Ok(()), |frame| self.imitate(frame, time));
        }
        self.wait_for(time)?;
        // A recording cannot echo the fresh incarnation that a core with extensions asks for.
        let extended = frame.clone().filter(|frame| frame.extension.is_some());
        let plain = extended.map(|frame| {
            Frame {
                extension: None,
                ..frame
            }
            .to_bytes()
        });
        self.network
            .inject(0, plain.unwrap_or_else(|| bytes.to_vec()), false)?;
        self.report.fed += 1;
        (self.observe)(Step::Fed(number, frame))
    }

    /// Gives the core each new payload of the captured node, so that the peer's replies fit.
    fn imitate(&mut self, frame: Frame, time: Duration) -> Result<()> {
        let link = (frame.destination_node(), frame.vc);
        let is_new = |newest: &u32| (frame.tx_id.wrapping_sub(*newest) as i32) > 0;
        match frame.opcode {
            Opcode::Close | Opcode::CloseAck => drop(self.newest_sent.remove(&link)),
            Opcode::Payload
                if !frame.payload.is_empty() && self.newest_sent.get(&link).is_none_or(is_new) =>
            {
                self.wait_for(time)?;
                self.newest_sent.insert(link, frame.tx_id);
                if let Some(sender) = self.network.nodes[0].senders.get_mut(usize::from(frame.vc)) {
                    sender.send(link.0, frame.payload);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn wait_for(&mut self, time: Duration) -> Result<()> {
        let gap = self
            .last_time
            .replace(time)
            .map_or(Duration::ZERO, |last| time.saturating_sub(last));
        self.wait(gap.min(LONGEST_GAP))
    }

    /// Runs for `time`, and for as long as the frame before is still going in.
    fn wait(&mut self, time: Duration) -> Result<()> {
        let end = self.network.cycle() + self.network.cycles_in(time);
        while self.network.cycle() < end || self.network.wire.is_delivering(0) {
            self.network.step()?;
            if let Some(frame) = self
                .network
                .wire
                .strays
                .pop_front()
                .and_then(|bytes| Frame::parse(&bytes))
            {
                self.report.answered += 1;
                (self.observe)(Step::Answered(frame))?;
            }
            let node = &mut self.network.nodes[0];
            (node.memory.iter_mut()).for_each(|memory| memory.discard_mail());
            for (vc, reader) in node.readers.vcs().zip(node.readers.iter_mut()) {
                if let Some(packet) = reader.packets.pop_front() {
                    self.report.packets += 1;
                    self.report.bytes += packet.data.len() as u64;
                    self.output
                        .as_mut()
                        .map_or(Ok(()), |output| output.write(&packet.data))?;
                    (self.observe)(Step::Delivered(vc, packet))?;
                }
            }
            if let Some(event) = node.events.pop_front() {
                (self.observe)(Step::Reported(event))?;
            }
        }
        Ok(())
    }
}
