//! What is behind `ttpgen sim transfer` and `ttpgen sim replay`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pcap_file::DataLink;
use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::EnhancedPacketBlock;
use pcap_file::pcapng::blocks::interface_description::InterfaceDescriptionBlock;
use tempfile::TempDir;
use ttpgen_sim::harness::read_capture;
use ttpgen_sim::{replay, transfer};
use ttpgen_spec::config::Config;

use crate::captures::{captures, data};
use crate::corners::smallest;
use crate::support::*;

at_both_widths!(a_file_crosses_a_faulty_wire_and_its_capture_replays);

/// A scratch folder with a file to send.
struct Desk {
    folder: TempDir,
    config: Config,
}

impl Desk {
    fn new(content: &[u8]) -> Self {
        let desk = Self {
            folder: tempfile::tempdir().unwrap(),
            config: Config::default(),
        };
        fs::write(desk.at("in"), content).unwrap();
        desk
    }

    fn at(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.at(name)).unwrap()
    }

    fn transfer(
        &self,
        output: &str,
        set: impl FnOnce(&mut transfer::Options),
    ) -> Result<transfer::Report> {
        let mut options = transfer::Options::default();
        set(&mut options);
        transfer::run(&self.config, &self.at("in"), &self.at(output), &options)
    }

    /// What the core delivers.
    fn replay(&self, capture: &Path, node: Option<u32>) -> Result<Vec<u8>> {
        let mut options = replay::Options::default();
        (options.node, options.output) = (node, Some(self.at("replayed")));
        replay::run(&self.config, capture, &options, |_| Ok(()))?;
        Ok(self.read("replayed"))
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, reason: &str) {
    let error = format!("{:#}", result.err().expect("it was not refused"));
    assert!(error.contains(reason), "{error}");
}

fn a_file_crosses_a_faulty_wire_and_its_capture_replays(trial: &mut Trial) -> Result<()> {
    let content = trial.bytes(200_001);
    let desk = Desk {
        config: trial.config.clone(),
        ..Desk::new(&content)
    };
    let seed = trial.rng.u64(..);
    let faulty = |options: &mut transfer::Options| {
        (options.loss, options.burst, options.corrupt) = (0.03, 2.0, 0.02);
        (options.duplicate, options.reorder) = (0.02, 0.02);
        (options.delay, options.seed, options.pcap) =
            (Duration::from_micros(1), seed, Some(desk.at("pcap")));
    };
    let report = desk.transfer("out", faulty)?;
    assert!(desk.read("out") == content && report.replays > 0 && report.packets == 196);
    let capture = desk.read("pcap");
    desk.transfer("out", faulty)?;
    assert!(
        desk.read("pcap") == capture,
        "the seed does not repeat the run"
    );
    assert!(desk.replay(&desk.at("pcap"), None)? == content);
    Ok(())
}

#[test]
fn the_checksum_is_sha_256_even_of_an_empty_file() -> Result<()> {
    for (content, checksum) in [("", "e3b0c44298fc1c14"), ("abc", "ba7816bf8f01cfea")] {
        let desk = Desk::new(content.as_bytes());
        let report = desk.transfer("out", |_| ())?;
        assert!(
            report.sha256.starts_with(checksum)
                && report.replays == 0
                && report.goodput_gbps.is_finite()
        );
        assert_eq!(desk.read("out"), content.as_bytes());
    }
    Ok(())
}

#[test]
fn a_waveform_shows_both_cores() -> Result<()> {
    let mut desk = Desk::new(b"abc");
    desk.config = smallest();
    desk.transfer("out", |options| options.wave = Some(desk.at("wave")))?;
    let wave = String::from_utf8(desk.read("wave"))?;
    assert!(
        [
            "$timescale 1ps",
            "module core0",
            "module core1",
            "m_axis_mac_tdata",
            "\n#3200\n"
        ]
        .iter()
        .all(|text| wave.contains(text))
    );
    Ok(())
}

#[test]
fn a_transfer_never_overwrites_its_input() -> Result<()> {
    let desk = Desk::new(b"precious");
    fs::hard_link(desk.at("in"), desk.at("hard"))?;
    std::os::unix::fs::symlink("in", desk.at("soft"))?;
    for alias in ["in", "./in", "hard", "soft"] {
        assert_refused(
            desk.transfer(alias, |_| ()),
            "both the input and the output",
        );
        assert_refused(
            desk.transfer("out", |options| options.pcap = Some(desk.at(alias))),
            "both the input and the capture",
        );
        assert_refused(
            desk.transfer("out", |options| options.wave = Some(desk.at(alias))),
            "both the input and the waveform",
        );
    }
    assert_refused(
        desk.transfer("out", |options| options.pcap = Some(desk.at("./out"))),
        "both the output and the capture",
    );
    assert_eq!(desk.read("in"), b"precious");
    Ok(())
}

#[test]
fn a_failed_transfer_says_why_and_keeps_the_old_output() -> Result<()> {
    let mut desk = Desk::new(b"new");
    fs::write(desk.at("out"), "old")?;
    assert_refused(
        desk.transfer("out", |options| options.loss = 1.0),
        "no frame would ever arrive",
    );
    assert_refused(
        desk.transfer("out", |options| options.reorder = f64::NAN),
        "from 0 to 1",
    );
    assert_refused(
        desk.transfer("out", |options| options.delay = Duration::from_secs(1)),
        "at most 20ms",
    );
    assert_refused(desk.transfer("missing/out", |_| ()), "cannot write");
    desk.config = smallest();
    assert_refused(
        desk.transfer("out", |options| options.loss = 0.9999),
        "the link was given up",
    );
    assert_eq!(
        (desk.read("out"), fs::read_dir(&desk.folder)?.count()),
        (b"old".to_vec(), 2)
    );
    Ok(())
}

#[test]
fn a_replay_of_each_capture_delivers_its_payloads() -> Result<()> {
    let desk = Desk::new(b"");
    for (pcap, notes) in captures()? {
        let delivered = notes.delivered;
        let inward = if delivered.a_to_b.is_empty() {
            delivered.b_to_a
        } else {
            delivered.a_to_b
        };
        let expected: Vec<_> = inward.iter().flat_map(|payload| payload.bytes()).collect();
        assert!(desk.replay(&pcap, None)? == expected, "{}", pcap.display());
    }
    Ok(())
}

/// Rewrites a capture as pcapng, with an hour between frames.
fn write_pcapng(from: &Path, to: &Path, link: DataLink) -> Result<()> {
    let mut writer = PcapNgWriter::new(fs::File::create(to)?)?;
    writer.write_pcapng_block(InterfaceDescriptionBlock::new(link, 0))?;
    read_capture(from, |captured| {
        writer.write_pcapng_block(EnhancedPacketBlock {
            interface_id: 0,
            timestamp: Duration::from_hours(captured.number),
            original_len: captured.bytes.len() as u32,
            data: captured.bytes.into(),
            options: Vec::new(),
        })?;
        Ok(())
    })
}

#[test]
fn pcapng_with_long_gaps_replays_alike() -> Result<()> {
    let (desk, pcap) = (Desk::new(b""), data("03-vc0.pcap"));
    write_pcapng(&pcap, &desk.at("ng"), DataLink::ETHERNET)?;
    let delivered = desk.replay(&desk.at("ng"), Some(0x0a0b0c))?;
    assert_eq!(
        (delivered.len(), delivered),
        (380, desk.replay(&pcap, None)?)
    );
    Ok(())
}

#[test]
fn a_capture_that_cannot_be_replayed_is_explained() -> Result<()> {
    let (desk, pcap) = (
        Desk::new(b"just some text, and long enough for a header"),
        data("03-vc0.pcap"),
    );
    let bytes = fs::read(&pcap)?;
    fs::write(desk.at("short"), &bytes[..200])?;
    fs::write(desk.at("bare"), &bytes[..24])?;
    write_pcapng(&pcap, &desk.at("cooked"), DataLink::LINUX_SLL)?;
    for (capture, reason) in [
        (desk.at("in"), "not a pcap or pcapng file"),
        (desk.at("absent"), "cannot read"),
        (desk.at("."), "not a regular file"),
        (desk.at("short"), "cut short after frame 2"),
        (desk.at("bare"), "holds no frames"),
        (desk.at("cooked"), "not Ethernet"),
        (
            data("16-ipv4-udp.pcap"),
            "add --set network.encapsulation=udp",
        ),
    ] {
        assert_refused(desk.replay(&capture, None), reason);
    }
    assert_refused(
        desk.replay(&pcap, Some(5)),
        "choose one of 98:ed:5c:01:02:03, 98:ed:5c:0a:0b:0c",
    );
    Ok(())
}
