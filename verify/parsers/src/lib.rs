//! What must hold for any input to the parsers. Each function panics if it does not.
//!
//! `verify/fuzz` feeds them from cargo-fuzz, and `tests/seeded.rs` from proptest.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;
use ttpgen_fpga::Board;
use ttpgen_host::{Engine, Incoming, Link, Settings, VCS};
use ttpgen_spec::config::{Config, ConfigError, PRESETS, Sources, Top};
use ttpgen_spec::header::*;
use ttpgen_spec::node::mac;

/// Lines of a byte that picks a key, and then its value. The very first byte picks the preset.
pub fn settings(input: &[u8]) {
    let Some((&preset, lines)) = input.split_first() else {
        return;
    };
    let keys = Vec::from_iter(Config::default().values().map(|(key, _)| key));
    let setting = |line: &[u8]| {
        let (&key, value) = line.split_first()?;
        let key = keys[usize::from(key) % keys.len()];
        Some(format!("{key}={}", String::from_utf8_lossy(value)))
    };
    let sources = Sources {
        preset: Some(PRESETS[usize::from(preset) % PRESETS.len()].name.to_owned()),
        file: None,
        settings: lines
            .split(|&byte| byte == b'\n')
            .filter_map(setting)
            .collect(),
    };
    judge(sources.resolve());
}

/// A configuration file.
pub fn configuration(input: &[u8]) {
    judge(read_configuration(input));
}

/// A board file.
pub fn board(input: &[u8]) {
    let outcome = with_file(input, |path| Board::find(path)).and_then(|board| {
        let texts = [&board.name, &board.description]
            .into_iter()
            .chain(&board.rework);
        texts.for_each(is_printable);
        board.config(&Sources::default())
    });
    match outcome {
        Ok(config) => judge(Ok(config)),
        Err(error) => is_explained(format!("{error:#}")),
    }
}

/// A configuration is refused with a remedy, or else can be estimated and reads back as it is.
fn judge(outcome: Result<Config, ConfigError>) {
    match outcome {
        Ok(config) => {
            let transport = (config.top == Top::Core).then(|| config.estimate().to_string());
            let link = config.link_estimate().map(|it| it.to_string());
            let memory = config.memory_estimate().map(|it| it.to_string());
            for figures in [transport, link, memory].into_iter().flatten() {
                assert!(
                    !figures.contains("NaN") && !figures.contains("inf "),
                    "{figures}"
                );
            }
            assert_eq!(read_configuration(config.to_toml().as_bytes()), Ok(config));
        }
        Err(error) => is_explained(error),
    }
}

fn is_explained(error: impl Display) {
    let text = error.to_string();
    assert!(text.contains("remedy: "), "{text}");
    is_printable(text.replace('\n', " "));
}

/// No input can reach a terminal as a command.
fn is_printable(text: impl AsRef<str>) {
    assert!(
        !text.as_ref().contains(char::is_control),
        "{:?}",
        text.as_ref()
    );
}

fn read_configuration(bytes: &[u8]) -> Result<Config, ConfigError> {
    with_file(bytes, |path| {
        let file = Some(path.to_owned());
        Sources {
            file,
            ..Sources::default()
        }
        .resolve()
    })
}

fn with_file<T>(bytes: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let file = NamedTempFile::with_suffix(".toml").expect("a scratch file");
    std::fs::write(&file, bytes).expect("a scratch file");
    read(file.path())
}

/// Frames for a host's engine, each after a byte of flags and a byte of length.
///
/// Flag 1 gives the frame the right addresses, 2 a length field that fits, and 4 the mark. Flag 8 pads
/// it to over 1000 bytes, 16 has the engine's user send a packet, and the top three bits let time pass.
pub fn frames(mut input: &[u8]) {
    const HOST: u32 = 1;
    let mut engine =
        Engine::new(mac(HOST), Settings::default(), 1).expect("the defaults are sound");
    let (mut now, mut accepted) = (Duration::from_secs(1), 0);
    while let [flags, length, rest @ ..] = input {
        let (bytes, later) = rest.split_at(rest.len().min(usize::from(*length)));
        input = later;
        let mut frame = bytes.to_vec();
        if flags & 8 != 0 {
            frame.resize(1000 + 3 * bytes.len(), 0);
        }
        if frame.len() >= HEADER_BYTES {
            mend(&mut frame, *flags, HOST);
        }
        let before = engine.counters();
        engine.accept(now, &frame);
        let counters = engine.counters();
        accepted += 1;
        assert_eq!(
            counters.rx_frames + counters.rx_foreign + counters.rx_malformed,
            accepted
        );

        let is_heeded = counters.rx_frames > before.rx_frames;
        for vc in 0..VCS {
            while let Some(incoming) = engine.receive(vc) {
                if let Incoming::Piece(piece) = incoming {
                    assert!(is_heeded && (1..=MAX_PAYLOAD_BYTES).contains(&piece.data.len()));
                    let length = (LENGTH.read(&frame) - EMPTY_LENGTH) as usize;
                    assert_eq!(piece.data, frame[HEADER_BYTES..][..length]);
                }
            }
        }
        if flags & 16 != 0 {
            // It may be full, or have a loss to tell of.
            _ = engine.send(Link { node: 2, vc: 0 }, &[7; 1500]);
        }
        now += Duration::from_millis((1 << (2 * (flags >> 5))) / 4);
        engine.transmit(now, is_well_formed);
    }
}

fn mend(frame: &mut [u8], flags: u8, host: u32) {
    let peer = 2 + u32::from(frame[11] & 1);
    if flags & 1 != 0 {
        DESTINATION.write(frame, mac(host));
        SOURCE.write(frame, mac(peer));
        ETHER_TYPE.write(frame, TTPOE_ETHER_TYPE);
    }
    if flags & 2 != 0 {
        LENGTH.write(frame, EMPTY_LENGTH + (frame.len() - HEADER_BYTES) as u64);
    }
    if flags & 4 != 0 {
        MARK.write(frame, mark_of(peer));
    }
}

/// By the judgement of the engine that it is sent to.
fn is_well_formed(frame: &[u8]) {
    let mut peer = Engine::new(DESTINATION.read(frame), Settings::default(), 2)
        .expect("the defaults are sound");
    peer.accept(Duration::from_secs(1), frame);
    assert!(
        frame.len() >= MIN_FRAME_BYTES && peer.counters().rx_frames == 1,
        "{frame:02x?}"
    );
}
