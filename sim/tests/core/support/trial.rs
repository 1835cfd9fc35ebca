//! One run of a test: its configuration, its seed, and what it says when it fails.

use std::cell::RefCell;
use std::env;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use fastrand::Rng;
use ttpgen_sim::harness::Setup;
use ttpgen_spec::config::Config;

pub struct Trial {
    pub config: Config,
    pub rng: Rng,
    /// The state of the network that was dropped last.
    pub(super) post_mortem: Rc<RefCell<String>>,
    name: String,
    seed: u64,
    passed: bool,
}

/// The value of an environment variable, if it is set.
pub fn number_in(variable: &str) -> Option<u64> {
    let text = env::var(variable).ok()?;
    Some(
        text.parse()
            .unwrap_or_else(|_| panic!("{variable} must be a whole number, not {text:?}")),
    )
}

impl Trial {
    pub fn run(module: &str, preset: &str, test: fn(&mut Self) -> Result<()>) {
        Self::run_on(module, Config::preset(preset).unwrap(), test);
    }

    pub fn run_on(module: &str, config: Config, test: fn(&mut Self) -> Result<()>) {
        let (_crate, path) = module.split_once("::").unwrap();
        Self::run_as(format!("{path}::w{}", config.data_width), config, test);
    }

    /// `name` is the test's whole path.
    pub fn run_as(name: String, config: Config, test: impl FnOnce(&mut Self) -> Result<()>) {
        let seed = number_in("TTPGEN_SEED").unwrap_or(1);
        let rng = Rng::with_seed(seed);
        let mut trial = Self {
            config,
            rng,
            post_mortem: Rc::default(),
            name,
            seed,
            passed: false,
        };
        test(&mut trial).unwrap_or_else(|error| panic!("{error:#}"));
        trial.passed = true;
    }

    /// Cores whose nodes count from 1.
    pub fn setup(&mut self, cores: usize) -> Setup {
        let trace = |extension| {
            let folder = PathBuf::from(env::var_os("TTPGEN_TRACE")?);
            Some(
                folder
                    .join(self.name.replace("::", "-"))
                    .with_extension(extension),
            )
        };
        Setup {
            pcap: trace("pcap"),
            wave: trace("vcd"),
            ..Setup::new(vec![&self.config; cores], self.rng.u64(..))
        }
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.rng.fill(&mut bytes);
        bytes
    }

    /// A packet length: a third each are tiny, any single piece, and full or cut into pieces.
    pub fn length(&mut self) -> usize {
        match self.rng.u8(..6) {
            0 | 1 => self.rng.usize(1..=40),
            2 | 3 => self.rng.usize(1..=1024),
            4 => 1024,
            _ => self.rng.usize(1025..=3200),
        }
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        if !self.passed {
            let Self { name, seed, .. } = self;
            eprintln!("{}", self.post_mortem.borrow());
            eprintln!("This failed with seed {seed}. To repeat it:");
            eprintln!(
                "  TTPGEN_SEED={seed} cargo test -p ttpgen-sim --test core -- --include-ignored --exact {name}"
            );
        }
    }
}
