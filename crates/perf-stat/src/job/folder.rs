//! The answer to a folder that was named in place of its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::text::counted;
use shared::experiment::{Names, entries_by_depth, suggest_pattern};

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

/// Groups the files by depth and by the letters of their ending.
fn files_by_kind(dir: &Path) -> BTreeMap<(usize, String), Vec<Names>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for names in entries_by_depth(dir).flatten().filter(|names| !dir.join(PathBuf::from_iter(names)).is_dir())
    {
        let ending = names.last().and_then(|name| name.rsplit_once('.')).map_or("", |(_, ending)| ending);
        kinds.entry((names.len(), ending.replace(char::is_numeric, ""))).or_default().push(names);
    }
    kinds
}
