//! The four images that the tests share.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use ttpgen_fpga::{Board, Choices, Image, Service};
use ttpgen_sim::board::{BAUD, RgmiiBoard, RgmiiModel, SimulatedBoard};
use ttpgen_spec::config::Sources;
use ttpgen_spec::node;
use ttpgen_spec::registers::MAX_FRAME_AGE;

pub const PHY_RESET: Duration = Duration::from_micros(20);
/// In microseconds, for the boards and their peers.
pub const FRAME_AGE: u32 = 100;
pub const FIRST_TIMEOUT: u32 = 128;

pub static ECPIX5: LazyLock<Build> = LazyLock::new(|| Build::new("ecpix5", &[], choices(1)));
pub static COLORLIGHT: LazyLock<Build> =
    LazyLock::new(|| Build::new("colorlight-i9", &[], choices(2)));

/// Unlike the others in every way: it is wide, has one VC and a link layer, tests itself from
/// reset, and has a service of its own.
pub static CUSTOM: LazyLock<Build> = LazyLock::new(|| {
    let mut choices = choices(3);
    choices.peer = Some(3);
    let service = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/board/inverter.v");
    choices.service = Some(Service::read(&[service], None).unwrap());
    let settings = [
        "data_width=128",
        "vcs=1",
        "link.llr=true",
        "link.cbfc=true",
        "max_frame_age=4ms",
    ];
    Build::new("ecpix5", &settings, choices)
});

/// The one that `sim serve --board ecpix5 --set memory.enabled=true` runs.
pub static POOL: LazyLock<Build> = LazyLock::new(|| {
    Build::of(&plain_image("ecpix5", &["memory.enabled=true"], &choices(1)).unwrap())
});

pub struct Build {
    pub node: u32,
    pub model: RgmiiModel,
}

impl Build {
    fn new(board: &str, settings: &[&str], choices: Choices) -> Self {
        Self::of(&image(board, settings, &choices).unwrap())
    }

    fn of(image: &Image) -> Self {
        Self {
            node: node::node_of(image.fit().local_mac),
            model: RgmiiModel::new(image).unwrap(),
        }
    }

    /// A board whose console answers, and whose receive clock is fast by `ppm`.
    pub fn start(&self, ppm: f64) -> Result<RgmiiBoard> {
        let mut board = RgmiiBoard::with_offset(&self.model, self.node.into(), ppm)?;
        board.await_console()?;
        // A configuration with LLR cannot have so short a silence after reset.
        board.write(MAX_FRAME_AGE, FRAME_AGE)?;
        Ok(board)
    }
}

pub fn choices(node: u32) -> Choices {
    let mut choices = Choices::default();
    choices.local_mac = node::mac(node);
    choices.baud = Some(BAUD);
    choices.phy_reset = Some(PHY_RESET);
    choices
}

/// An image with short timers.
pub fn image(board: &str, settings: &[&str], choices: &Choices) -> Result<Image> {
    let frame_age = format!("max_frame_age={FRAME_AGE}us");
    let timeout = format!("first_timeout={FIRST_TIMEOUT}us");
    plain_image(
        board,
        &[&[&*frame_age, &*timeout], settings].concat(),
        choices,
    )
}

fn plain_image(board: &str, settings: &[&str], choices: &Choices) -> Result<Image> {
    let board = Board::find(board)?;
    let sources = Sources {
        settings: settings.iter().map(|&setting| setting.to_owned()).collect(),
        ..Sources::default()
    };
    Image::new(&board, &board.config(&sources)?, choices)
}
