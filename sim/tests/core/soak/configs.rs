//! Random legal configurations.

use std::collections::BTreeSet;

use fastrand::Rng;
use ttpgen_spec::config::Config;

const CONFIGURATIONS: usize = 20;
const OPTIONS: [&str; 9] = [
    "link.llr=true",
    "link.cbfc=true",
    "network.encapsulation=udp",
    "network.vlan=77",
    "network.side_port=true",
    "memory.enabled=true",
    "tickets=16",
    "congestion.window=adaptive",
    "scheduler.rate_limits=true",
];
const LINK_LAYER: Options = 0b11;
const NETWORK: Options = 0b1_1100;

/// A bit for each of [`OPTIONS`].
type Options = u16;

pub struct Drawn {
    pub config: Config,
    pub settings: Vec<String>,
}

/// The first are those of [`pairwise`].
pub fn draw(seed: u64) -> Vec<Drawn> {
    let mut rng = Rng::with_seed(seed);
    let mut configs = pairwise(&mut rng);
    configs.push(legal(&mut rng, LINK_LAYER, true));
    configs.resize_with(CONFIGURATIONS, || {
        let few = std::iter::repeat_with(|| rng.u16(..) & rng.u16(..)).find(goes_together);
        legal(&mut rng, few.unwrap(), false)
    });
    configs
}

/// A few in which any two options are seen on and off, in all the ways that are legal.
pub fn pairwise(rng: &mut Rng) -> Vec<Drawn> {
    let pairs = |set: Options| {
        let masks = (0..OPTIONS.len()).flat_map(|a| (0..a).map(move |b| 1 << a | 1 << b));
        masks.map(move |mask: Options| (mask, set & mask))
    };
    let mut sets = Vec::from_iter((0..1 << OPTIONS.len()).filter(goes_together));
    rng.shuffle(&mut sets);
    let mut missing = BTreeSet::from_iter(sets.iter().copied().flat_map(pairs));
    let mut configs = Vec::new();
    while !missing.is_empty() {
        let gain = |set: &Options| pairs(*set).filter(|pair| missing.contains(pair)).count();
        let best = sets.iter().copied().max_by_key(gain).unwrap();
        missing = &missing - &pairs(best).collect();
        configs.push(legal(rng, best, false));
    }
    configs
}

fn goes_together(set: &Options) -> bool {
    set & LINK_LAYER == 0 || set & NETWORK == 0
}

fn legal(rng: &mut Rng, set: Options, on_xgmii: bool) -> Drawn {
    let options = Vec::from_iter(
        (0..OPTIONS.len())
            .filter(|bit| set >> bit & 1 != 0)
            .map(|bit| OPTIONS[bit]),
    );
    let attempt = |_| {
        let mut settings = sizes(rng, on_xgmii);
        settings.extend(options.iter().map(ToString::to_string));
        let words = Vec::from_iter(settings.iter().map(String::as_str));
        let config = Config::from_settings("10g", &words).ok()?;
        Some(Drawn { config, settings })
    };
    (0..1_000)
        .find_map(attempt)
        .unwrap_or_else(|| panic!("no sizes go with {options:?}"))
}

fn sizes(rng: &mut Rng, on_xgmii: bool) -> Vec<String> {
    let mut pick = |values: &[u64]| values[rng.usize(..values.len())];
    let (width, fill) = match on_xgmii {
        true => (64, 100),
        false => (
            pick(&[64, 64, 64, 128, 128, 256, 512]),
            pick(&[100, 100, 80, 60, 45]),
        ),
    };
    let megahertz = pick(&[100, 125, 160, 200]);
    let mut settings = vec![
        format!("data_width={width}"),
        format!("clock={megahertz}MHz"),
        format!("line_rate={}Mb/s", width * megahertz * fill / 100),
        format!("vcs={}", pick(&[1, 2, 3, 3])),
        format!("max_links={}", pick(&[4, 4, 8, 16, 32, 64, 128])),
        format!(
            "max_payload={}",
            pick(&[64, 80, 192, 256, 512, 576, 1008, 1024, 1024])
        ),
        format!("replay_buffer={}KiB", pick(&[8, 16, 32, 64, 128])),
        format!("receive_buffer={}KiB", pick(&[4, 4, 8, 16, 32])),
        format!("memory.outstanding={}", pick(&[16, 64, 512])),
        format!("link.cable={}m", pick(&[1, 10, 100])),
        format!("link.phy_delay={}ns", pick(&[300, 1000])),
        format!("link.shared_credits={}", pick(&[0, 0, 1]) == 1),
        format!(
            "link.lossless={}",
            ["all", "all", "0"][pick(&[0, 1, 2]) as usize]
        ),
    ];
    if on_xgmii {
        settings.push("link.carrier=ue".to_owned());
    }
    settings
}
