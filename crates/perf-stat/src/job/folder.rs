//! The answer to a folder that was named in place of its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::text::counted;
use shared::experiment::suggest_pattern;

/// These are enough for any sweep, and little enough to answer at once in a home folder.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 50_000;

/// Fails if `path` is a folder, with a pattern for the most numerous kind of file in it.
pub fn refuse(path: &Path) -> Result<()> {
    if !path.is_dir() {
        return Ok(());
    }
    let kinds = files_by_kind(path);
    let Some(files) = kinds.values().max_by_key(|files| files.len()) else {
        bail!("{}: a folder without files", path.display());
    };
    let rest = match kinds.values().map(Vec::len).sum::<usize>() - files.len() {
        0 => String::new(),
        others => format!("; it leaves out {}", counted(others, "other file")),
    };
    bail!(
        "{}: a folder; to read {}, try {}, with * for a part that only numbers repeats{rest}",
        path.display(),
        counted(files.len(), "file"),
        suggest_pattern(path, files)
    )
}

/// Groups the files by depth and by the letters of their ending. Each is the names that lead to it from `dir`.
fn files_by_kind(dir: &Path) -> BTreeMap<(usize, String), Vec<Vec<String>>> {
    let (mut folders, mut kinds) = (vec![Vec::new()], BTreeMap::<_, Vec<_>>::new());
    for depth in 0..MAX_DEPTH {
        let entries = std::mem::take(&mut folders).into_iter().flat_map(|names: Vec<String>| {
            let entries = dir.join(PathBuf::from_iter(&names)).read_dir().into_iter().flatten().flatten();
            entries.map(move |entry| (names.clone(), entry))
        });
        for (mut names, entry) in entries.take(MAX_ENTRIES) {
            // No pattern matches a hidden name.
            let Some(name) = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))
            else {
                continue;
            };
            let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending).replace(char::is_numeric, "");
            names.push(name);
            if entry.path().is_dir() { &mut folders } else { kinds.entry((depth, ending)).or_default() }
                .push(names);
        }
    }
    kinds
}
