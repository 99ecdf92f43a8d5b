//! Whether perf could name and unwind the samples, and what to do if not.

use anyhow::{Result, bail};
use foldhash::HashMap;
use shared::base::Warnings;

use crate::model::{Body, Function, Measured, Name, Stack, Stacks, is_address};

const KIND: &str = "profiles that perf could not resolve";
/// A few stacks are always cut, as while a program starts.
const MOST_CUT_SHARE: f64 = 0.1;
/// Among fewer samples, a share says little.
const LEAST_SAMPLES: u64 = 20;
/// What the outermost frames of a whole stack are called.
const ROOTS: [&str; 6] = ["_start", "__libc_start", "clone", "start_thread", "thread_start", "runtime."];

/// Counts over all runs.
#[derive(Default)]
pub struct Quality {
    samples: u64,
    /// By module.
    nameless: HashMap<Name, u64>,
    cut: u64,
}

impl Quality {
    pub fn add(&mut self, measured: &Measured) {
        let Body::Stacks(stacks) = &measured.body else { return };
        for stack in &stacks.stacks {
            let (own, samples) = (&stacks[stack.own], stack.weight.samples);
            self.samples += samples;
            if is_nameless(own) {
                *self.nameless.entry(own.module.clone()).or_default() += samples;
            }
            if stacks.has_callers && !is_whole(stacks, stack) {
                self.cut += samples;
            }
        }
    }

    pub fn check(&self, warnings: &mut Warnings) -> Result<()> {
        if self.samples == 0 {
            bail!(
                "perf took no samples, since the command hardly ran; give it more work, or more runs with -r"
            );
        }
        let share = |count: u64| count as f64 / self.samples.max(LEAST_SAMPLES) as f64;
        let nameless = share(self.nameless.values().sum());
        if let Some((module, _)) =
            self.nameless.iter().max_by_key(|(_, samples)| **samples).filter(|_| nameless > 0.5)
        {
            let message = format_args!(
                "{:.0}% of the samples have no symbol, most of them in {}, and are merged into one row a module; \
                 build without stripping, install the debug symbols or, for a JIT, turn on its perf map",
                nameless * 100.0,
                module.as_deref().unwrap_or_default()
            );
            warnings.add(KIND, message);
        }
        if self.samples >= LEAST_SAMPLES && share(self.cut) > MOST_CUT_SHARE {
            let message = format_args!(
                "perf could not unwind {:.0}% of the stacks to their start, so they lack their outer callers; \
                 run the program without a shell or wrapper or, for a JIT or stacks over 16 KiB, \
                 build with frame pointers and pass a recording of perf record -g",
                share(self.cut) * 100.0
            );
            warnings.add(KIND, message);
        }
        Ok(())
    }
}

fn is_nameless(function: &Function) -> bool {
    function.name.as_deref().is_none_or(|name| name == "[unknown]" || is_address(name))
}

fn is_whole(stacks: &Stacks, stack: &Stack) -> bool {
    let mut outermost = stack.frames.iter().map(|&frame| &stacks[frame]);
    let is_root = |function: &Function| {
        let name = function.name.as_deref().unwrap_or_default();
        ROOTS.iter().any(|root| {
            name.starts_with(root)
                || name.trim_start_matches("__GI_").trim_start_matches('_').starts_with(root)
        })
    };
    // A stack of the kernel alone has no program yet, and a C library without symbols does not name its roots.
    let starts_well = |first: &Function| {
        let module = first.module.as_deref().unwrap_or_default();
        module.starts_with("[kernel")
            || (module.starts_with("libc.") && is_nameless(first) && stack.frames.len() > 2)
    };
    outermost.clone().take(3).any(is_root) || outermost.next().is_none_or(starts_well)
}
