//! The instruction mix that Intel SDE writes, often amid the program's own standard error.
//!
//! `*total    187998768`

use anyhow::{Context, Result, bail};
use shared::base::scan::integer;
use shared::base::text::counted;
use shared::io::input::Input;

/// The sum of the whole-run totals in a file that `commands` commands wrote to.
pub fn instructions(mut input: Input<'_>, commands: usize) -> Result<u64> {
    let (mut reports, mut sum) = (0, 0u64);
    // Threads, functions and blocks each end in a `*total` too; only the global section's counts.
    let (mut is_unfinished, mut in_global_section, mut total) = (false, false, None);
    while let Some(line) = input.next_line()? {
        match line.text.trim_ascii() {
            [b'#', comment @ ..] => match comment.trim_ascii_start() {
                b"$global-dynamic-counts" => (is_unfinished, in_global_section, total) = (true, true, None),
                b"END_GLOBAL_DYNAMIC_STATS" if in_global_section => {
                    let added = total.and_then(|total| sum.checked_add(total));
                    sum = added
                        .with_context(|| format!("{}: the global section has no usable *total", line.at))?;
                    (reports, is_unfinished, in_global_section) = (reports + 1, false, false);
                }
                comment if comment.starts_with(b"Mix output version") => is_unfinished = true,
                _ => {}
            },
            text if in_global_section => {
                total = text.strip_prefix(b"*total").and_then(|count| integer(count.trim_ascii())).or(total);
            }
            _ => {}
        }
    }
    let file = input.name();
    if is_unfinished {
        bail!("{file}: SDE's report is unfinished");
    }
    if reports == 0 {
        bail!("{file}: no SDE instruction mix; run under 'sde -omix /dev/stderr'");
    }
    if reports != commands {
        let (reports, commands) = (counted(reports, "SDE report"), counted(commands, "command"));
        bail!("{file}: {reports} for {commands}, so it is not clear what to count");
    }
    Ok(sum)
}
