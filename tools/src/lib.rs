//! Finds, runs and caches the external programs that ttpgen uses.
//!
//! ```no_run
//! use ttpgen_tools::{Cache, CacheKey, Tool, run_logged};
//!
//! let verilator = Tool::Verilator.find()?;
//! let source = "module empty; endmodule\n";
//! let key = CacheKey::new("example").with(verilator.version()).with(source);
//! let entry = Cache::open()?.get_or_build(&key, |dir| {
//!     std::fs::write(dir.join("empty.v"), source)?;
//!     let mut command = verilator.command();
//!     run_logged(command.current_dir(dir).args(["--cc", "empty.v"]), &dir.join("verilator.log"))
//! })?;
//! println!("built in {}", entry.path().display());
//! # Ok::<(), anyhow::Error>(())
//! ```

mod cache;
mod diagnose;
mod find;
mod run;
mod tool;

pub use cache::{Cache, CacheEntry, CacheKey};
pub use diagnose::Diagnosis;
pub use find::Found;
pub use run::{run, run_logged};
pub use tool::Tool;
