//! Hardware must not reach past the prelude, whose macros guard against rust-hdl's traps.

use std::path::{Path, PathBuf};

const UNGUARDED: [&str; 4] = [
    "rust_hdl_core",
    "generate_verilog",
    "LogicStruct",
    "derive_support",
];

/// The files under `path` that mention something unguarded.
fn offenders(path: &Path) -> Vec<PathBuf> {
    if let Ok(entries) = path.read_dir() {
        return entries
            .flat_map(|entry| offenders(&entry.unwrap().path()))
            .collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let offends = UNGUARDED.iter().any(|word| text.contains(word));
    offends.then(|| path.to_owned()).into_iter().collect()
}

#[test]
fn only_the_prelude_and_primitives_use_rust_hdl_directly() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hdl/src");
    let mut found = offenders(&sources);
    found.retain(|file| !file.starts_with(sources.join("primitive")));
    assert_eq!(found, [sources.join("prelude.rs")]);
}
