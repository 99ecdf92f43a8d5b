//! Rows that count the same thing, and so must not be added.

use foldhash::HashSet;

use super::row::Split;
use crate::model::count::DURATION_TIME;
use crate::model::event::Names;
use crate::model::interval::Entry;

/// Linux allows deeper cgroups, but nobody counts them.
const MAX_DEPTH: usize = 64;

/// Leaves those of an interval's entries that can be added within the parts of `split`.
pub fn remove(entries: &mut Vec<Entry>, names: &Names<'_>, split: Split) {
    if names.has(DURATION_TIME) {
        // The same time passes on every CPU and in every cgroup.
        let mut parts = HashSet::default();
        entries.retain(|entry| {
            entry.event.name != DURATION_TIME
                || entry.value.is_err()
                || parts.insert((split.place.then_some(entry.place), split.cgroup.then_some(entry.cgroup)))
        });
    }
    if names.cgroups.count() > 0 && !split.cgroup {
        remove_nested_cgroups(entries, names);
    }
}

/// A cgroup's count includes those of the cgroups inside it. A row without a cgroup includes all.
fn remove_nested_cgroups(entries: &mut Vec<Entry>, names: &Names<'_>) {
    let path = |entry: &Entry| names.cgroups.get(entry.cgroup).map_or("", |path| path.trim_matches('/'));
    let counter = |entry: &Entry| (entry.event.name, entry.event.pmu, entry.place);
    let counted = entries.iter().filter(|entry| entry.value.is_ok());
    let counted: HashSet<_> = counted.map(|entry| (counter(entry), path(entry))).collect();
    entries.retain(|entry| {
        let own = path(entry);
        let parents = own.match_indices('/').take(MAX_DEPTH).map(|(slash, _)| &own[..slash]);
        own.is_empty() || !parents.chain([""]).any(|parent| counted.contains(&(counter(entry), parent)))
    });
}
