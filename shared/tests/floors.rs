//! Each part of the library imports only those on lower floors.

use std::fs;
use std::path::Path;

const FLOORS: [&[&str]; 5] =
    [&["base"], &["io", "number"], &["experiment", "table", "chart"], &["report", "runner"], &["app"]];

fn floor(part: &str) -> usize {
    FLOORS
        .iter()
        .position(|parts| parts.contains(&part))
        .unwrap_or_else(|| panic!("no part is called '{part}'"))
}

fn check(part: &str, path: &Path) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| check(part, &entry.unwrap().path()));
    }
    for used in fs::read_to_string(path).unwrap().split("crate::").skip(1) {
        let used = used.split(|c: char| !c.is_alphabetic()).next().unwrap();
        assert!(used == part || floor(used) < floor(part), "{} imports {used}", path.display());
    }
}

#[test]
fn no_part_imports_from_its_own_floor_or_above() {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap().map(Result::unwrap);
    let parts: Vec<_> = entries.filter(|entry| entry.file_name() != "lib.rs").collect();
    assert!(parts.len() >= 8);
    parts.iter().for_each(|part| check(part.file_name().to_str().unwrap(), &part.path()));
}
