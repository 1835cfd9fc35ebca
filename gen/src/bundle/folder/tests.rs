use std::time::SystemTime;

use tempfile::{TempDir, tempdir};

use super::*;

const FIRST: &[(&str, &str)] = &[("README.md", "1\n"), ("rtl/a.v", "a\n"), ("rtl/b.v", "b\n")];
const SECOND: &[(&str, &str)] = &[("README.md", "2\n"), ("rtl/a.v", "a\n"), ("rtl/c.v", "c\n")];

fn files(list: &[(&str, &str)]) -> Files {
    list.iter()
        .map(|&(path, text)| (path.to_owned(), text.to_owned()))
        .collect()
}

fn write(dir: impl AsRef<Path>, list: &[(&str, &str)]) -> Result<Leftovers> {
    write_folder(dir.as_ref(), &files(list), InTheWay::Refuse)
}

fn first() -> TempDir {
    let dir = tempdir().unwrap();
    write(&dir, FIRST).unwrap();
    dir
}

/// Every file under `dir` but the manifest.
fn contents(dir: impl AsRef<Path>) -> Files {
    let mut found = Files::new();
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(
                contents(entry.path())
                    .into_iter()
                    .map(|(path, text)| (format!("{name}/{path}"), text)),
            );
        } else if name != MANIFEST {
            found.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    found
}

#[test]
fn a_new_folder_appears_with_its_parents_and_nothing_beside_it() {
    let root = tempdir().unwrap();
    write(root.path().join("deep/core/"), FIRST).unwrap();
    assert_eq!(contents(root.path().join("deep/core")), files(FIRST));
    assert_eq!(fs::read_dir(root.path().join("deep")).unwrap().count(), 1);
}

#[test]
fn a_second_run_removes_only_its_own_stale_files() {
    let dir = first();
    let (mine, same) = (dir.path().join("rtl/mine.v"), dir.path().join("rtl/a.v"));
    fs::write(&mine, "mine").unwrap();
    File::open(&same)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();

    assert_eq!(write(&dir, SECOND).unwrap().removed, ["rtl/b.v"]);
    assert_eq!(
        same.metadata().unwrap().modified().unwrap(),
        SystemTime::UNIX_EPOCH
    );
    assert_eq!(
        contents(&dir),
        files(&[SECOND, &[("rtl/mine.v", "mine")]].concat())
    );
}

#[test]
fn a_stale_file_that_was_edited_stays() {
    let dir = first();
    fs::write(dir.path().join("rtl/b.v"), "edited").unwrap();
    assert_eq!(write(&dir, SECOND).unwrap().kept, ["rtl/b.v"]);
    assert_eq!(contents(&dir)["rtl/b.v"], "edited");
}

#[test]
fn edited_and_foreign_files_stop_the_run_unless_it_may_overwrite() {
    let dir = first();
    fs::write(dir.path().join("rtl/a.v"), "edited").unwrap();
    fs::write(dir.path().join("rtl/c.v"), "foreign").unwrap();
    let before = contents(&dir);

    let error = write(&dir, SECOND).unwrap_err().to_string();
    assert!(
        error.contains("rtl/a.v has been edited\n  rtl/c.v is not from ttpgen"),
        "{error}"
    );
    assert_eq!(contents(&dir), before);

    write_folder(dir.path(), &files(SECOND), InTheWay::Overwrite).unwrap();
    assert_eq!(contents(&dir), files(SECOND));
}

#[test]
fn a_folder_in_the_way_is_never_overwritten() {
    let dir = tempdir().unwrap();
    fill(dir.path(), &[("README.md/notes", "mine")]).unwrap();
    let error = write_folder(dir.path(), &files(FIRST), InTheWay::Overwrite).unwrap_err();
    assert!(
        error.to_string().contains("README.md is a folder"),
        "{error}"
    );
    assert_eq!(contents(&dir), files(&[("README.md/notes", "mine")]));
}

#[test]
fn converted_line_endings_are_not_an_edit() {
    let dir = first();
    for path in ["README.md", "rtl/b.v", MANIFEST].map(|path| dir.path().join(path)) {
        fs::write(
            &path,
            fs::read_to_string(&path).unwrap().replace('\n', "\r\n"),
        )
        .unwrap();
    }
    write(&dir, SECOND).unwrap();
    assert_eq!(contents(&dir), files(SECOND));
}

#[test]
fn a_failure_half_way_is_taken_back() {
    let dir = first();
    fs::write(dir.path().join("sim"), "a file where a folder is wanted").unwrap();
    let before = contents(&dir);

    let error = write(&dir, &[SECOND, &[("sim/d.v", "d")]].concat()).unwrap_err();
    assert!(format!("{error:#}").contains("sim/d.v"), "{error:#}");
    assert_eq!(contents(&dir), before);
    assert_eq!(write(&dir, SECOND).unwrap().removed, ["rtl/b.v"]);
}

#[test]
fn a_manifest_has_no_say_outside_its_folder() {
    let root = tempdir().unwrap();
    let outside = root.path().join("outside");
    let sum = digest(b"mine");
    let manifest = format!("{sum}  ../outside\n{sum}  {}\njunk\n", outside.display());
    fill(
        root.path(),
        &[
            ("outside", "mine"),
            (&format!("core/{MANIFEST}"), &manifest),
        ],
    )
    .unwrap();

    assert_eq!(
        write(root.path().join("core"), FIRST).unwrap(),
        Leftovers::default()
    );
    assert!(outside.exists());
}
