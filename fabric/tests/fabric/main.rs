//! The crate through its public interface.

mod drawing;
mod files;
mod routes;
mod walk;

use ttpgen_fabric::Fabric;

/// A file's text, from keys that are written on one line, between semicolons.
fn text(keys: &str) -> String {
    keys.replace("; ", "\n")
}

fn fabric(keys: &str) -> Fabric {
    Fabric::parse(&text(keys), "f.toml").unwrap_or_else(|error| panic!("{keys}\n{error}"))
}

fn refusal(keys: &str) -> String {
    match Fabric::parse(&text(keys), "f.toml") {
        Ok(_) => panic!("accepted: {keys}"),
        Err(error) => error.to_string(),
    }
}
