use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::bail;

use super::*;

/// Fetches an entry of 100 bytes, and tells whether that took a build.
fn fetch(cache: &Cache, name: &str) -> (CacheEntry, bool) {
    let mut built = false;
    let entry = cache.get_or_build(&CacheKey::new(name), |dir| {
        built = true;
        Ok(fs::write(dir.join("model"), [0; 100])?)
    });
    (entry.unwrap(), built)
}

#[test]
fn a_key_tells_where_one_input_ends() {
    let key = |a, b| CacheKey::new("kind").with(a).with(b).name();
    assert_eq!(key("ab", "c"), key("ab", "c"));
    assert_ne!(key("ab", "c"), key("a", "bc"));
}

#[test]
fn of_many_callers_one_builds() {
    let root = tempfile::tempdir().unwrap();
    let builds = AtomicUsize::new(0);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let (entry, built) = fetch(&Cache::at(root.path(), MAX_BYTES).unwrap(), "model");
                builds.fetch_add(built.into(), Ordering::Relaxed);
                assert_eq!(fs::read(entry.path().join("model")).unwrap().len(), 100);
            });
        }
    });
    assert_eq!(builds.into_inner(), 1);
}

#[test]
fn a_failed_build_runs_again_in_an_empty_folder() {
    let root = tempfile::tempdir().unwrap();
    let cache = Cache::at(root.path(), MAX_BYTES).unwrap();
    let failed = cache.get_or_build(&CacheKey::new("model"), |dir| {
        fs::write(dir.join("debris"), "")?;
        bail!("no compiler")
    });
    assert_eq!(failed.unwrap_err().to_string(), "no compiler");

    let (entry, built) = fetch(&cache, "model");
    assert!(built);
    assert!(!entry.path().join("debris").exists());
}

#[test]
fn eviction_takes_the_oldest_idle_entry_and_nothing_foreign() {
    let root = tempfile::tempdir().unwrap();
    let cache = Cache::at(root.path(), 350).unwrap();
    let foreign = root.path().join("entries/notes");
    fs::create_dir(&foreign).unwrap();

    let (in_use, _) = fetch(&cache, "in use");
    let [reused, idle, recent] =
        ["reused", "idle", "recent"].map(|name| fetch(&cache, name).0.path().to_owned());
    assert!(!fetch(&cache, "reused").1);
    fetch(&cache, "new");

    assert!(!idle.exists());
    for kept in [in_use.path(), &reused, &recent, &foreign] {
        assert!(kept.exists(), "{} is gone", kept.display());
    }
}
