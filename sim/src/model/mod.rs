//! The Verilated core, loaded into this process.

mod build;
mod oscillator;
mod part;
mod port;

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::path::Path;
use std::ptr;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use libloading::Library;
use ttpgen_spec::config::Config;
use ttpgen_tools::CacheEntry;

use build::{LIBRARY, Recipe};
pub use oscillator::Oscillator;
pub use part::{Part, PartModel};
pub use port::{Port, WIDEST_PORT};

type Handle = *mut c_void;

/// The functions of `shim.cpp` for one configuration.
struct Model {
    new: unsafe extern "C" fn(usize, usize, c_int, *const c_char) -> Handle,
    free: unsafe extern "C" fn(Handle),
    port: unsafe extern "C" fn(Handle, usize, usize, *mut usize) -> *mut u8,
    clock: unsafe extern "C" fn(Handle, bool, u64),
    evaluate: unsafe extern "C" fn(Handle, u64) -> u64,
    /// From `faults.cpp`, in a design with behavioural models.
    take_fault: Option<unsafe extern "C" fn() -> *const c_char>,
    ports: Vec<String>,
    _library: Library,
    _entry: CacheEntry,
}

impl Model {
    /// A model is never unloaded, because Verilator's runtime leaves thread-local destructors.
    fn get(config: &Config, traced: bool) -> Result<&'static Self> {
        type Slot = Arc<Mutex<Option<&'static Model>>>;
        static MODELS: LazyLock<Mutex<HashMap<(Config, bool), Slot>>> =
            LazyLock::new(Mutex::default);

        let slot = lock(&MODELS)
            .entry((config.clone(), traced))
            .or_default()
            .clone();
        let mut slot = lock(&slot);
        match *slot {
            Some(model) => Ok(model),
            None => Ok(slot.insert(Self::load(Recipe::new(config, traced)?)?)),
        }
    }

    fn load(recipe: Recipe) -> Result<&'static Self> {
        let entry = recipe.build()?;
        let path = entry.path().join(LIBRARY);
        // SAFETY: the library was built from `shim.cpp`, whose functions have these types.
        unsafe {
            let library =
                Library::new(&path).with_context(|| format!("cannot load {}", path.display()))?;
            Ok(Box::leak(Box::new(Self {
                new: *library.get(b"group_new")?,
                free: *library.get(b"group_free")?,
                port: *library.get(b"group_port")?,
                clock: *library.get(b"group_clock")?,
                evaluate: *library.get(b"group_evaluate")?,
                take_fault: library.get(b"take_fault").ok().map(|symbol| *symbol),
                ports: recipe.ports,
                _library: library,
                _entry: entry,
            })))
        }
    }
}

/// Verilator's seed is global, so only one group at a time may draw its power-up state.
static POWER_UP: Mutex<()> = Mutex::new(());

/// Cores of one configuration, which share a clock and a waveform file.
pub struct Group {
    model: &'static Model,
    handle: Handle,
}

impl Group {
    /// Powers up `count` cores in a random state. The waveform numbers them from `first`.
    pub fn new(
        config: &Config,
        first: usize,
        count: usize,
        seed: u64,
        wave: Option<&Path>,
    ) -> Result<Rc<Self>> {
        Self::of(
            Model::get(config, wave.is_some())?,
            first,
            count,
            seed,
            wave,
        )
    }

    fn of(
        model: &'static Model,
        first: usize,
        count: usize,
        seed: u64,
        wave: Option<&Path>,
    ) -> Result<Rc<Self>> {
        let wave = wave.map(wave_name).transpose()?;
        // Verilator takes 0 to mean a different seed each time.
        let seed = (seed % c_int::MAX as u64) as c_int + 1;
        let _alone = lock(&POWER_UP);
        let wave = wave.as_ref().map_or(ptr::null(), |name| name.as_ptr());
        // SAFETY: only a traced model reads the name, and it has one.
        let handle = unsafe { (model.new)(first, count, seed, wave) };
        Ok(Rc::new(Self { model, handle }))
    }

    /// The ports of each of the `count` cores that [`Self::new`] made.
    pub fn pins(self: &Rc<Self>, core: usize) -> Pins {
        Pins {
            group: self.clone(),
            core,
        }
    }

    /// Sets `clk` and evaluates every core.
    pub fn clock(&self, level: bool, picoseconds: u64) {
        // SAFETY: the handle lives as long as `self`.
        unsafe { (self.model.clock)(self.handle, level, picoseconds) }
    }

    fn evaluate(&self, picoseconds: u64) -> u64 {
        // SAFETY: the handle lives as long as `self`.
        unsafe { (self.model.evaluate)(self.handle, picoseconds) }
    }

    fn take_fault(&self) -> Option<String> {
        // SAFETY: the text is null, or valid until this thread's next call.
        unsafe {
            let text = self.model.take_fault?();
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _alone = lock(&POWER_UP);
        // SAFETY: every `Port` holds the group, so none is left.
        unsafe { (self.model.free)(self.handle) }
    }
}

/// The ports of one core.
pub struct Pins {
    group: Rc<Group>,
    core: usize,
}

impl Pins {
    /// The port of this name.
    pub fn port(&self, name: &str) -> Result<Port> {
        let Group { model, handle } = *self.group;
        let index = model.ports.iter().position(|port| port == name);
        let index = index.with_context(|| format!("the core has no port {name}"))?;
        let mut bytes = 0;
        // SAFETY: the shim returns the port's storage and size, which live as long as the group.
        unsafe {
            let storage = (model.port)(handle, self.core, index, &raw mut bytes);
            Ok(Port::new(storage, bytes, self.group.clone()))
        }
    }

    /// An input, set to zero.
    pub fn input(&self, name: &str) -> Result<Port> {
        self.port(name).inspect(|port| port.set(0))
    }
}

/// Verilator says nothing when it cannot write a waveform, so try the file first.
fn wave_name(path: &Path) -> Result<CString> {
    File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    // An absolute name cannot start with `|`, which Verilator would take for a pipe.
    let name = std::path::absolute(path)?.into_os_string();
    Ok(CString::new(name.into_encoded_bytes())?)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
