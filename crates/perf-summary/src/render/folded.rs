//! Folded stacks: `thread;outermost;innermost samples`.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use shared::base::text::printable;

use crate::compare::{Comparison, Matching, ScaledRecording, is_jit};
use crate::model::{Function, UNRESOLVED, is_address};
use crate::study::{Configuration, Study};

/// Stacks by the text of their frames, in which functions of one name in different modules are one.
#[derive(Default)]
pub struct Folded<'a> {
    frames: IndexSet<Cow<'a, str>, RandomState>,
    stacks: IndexMap<Box<[u32]>, Amounts, RandomState>,
}

#[derive(Clone, Copy, Default)]
pub struct Amounts {
    pub now: f64,
    /// What the baseline leads one to expect.
    pub expected: f64,
}

pub fn write(out: &mut dyn Write, study: &Study<'_>) -> Result<()> {
    let mut folded = Folded::default();
    study.configurations.iter().for_each(|configuration| folded.add_runs(configuration));
    let mut line = Vec::new();
    for (frames, amounts) in folded.sorted() {
        line.clear();
        for &frame in frames {
            line.extend_from_slice(folded.name(frame).as_bytes());
            line.push(b';');
        }
        line.pop();
        writeln!(line, " {}", amounts.now as u64)?;
        out.write_all(&line)?;
    }
    Ok(())
}

impl<'a> Folded<'a> {
    pub fn add_runs(&mut self, configuration: &'a Configuration<'_>) {
        for run in &configuration.runs {
            self.add(configuration, run, None, |amounts, amount| amounts.now += amount);
        }
    }

    pub fn add_baseline(&mut self, configuration: &'a Configuration<'_>) {
        let Some(comparison) = &configuration.comparison else { return };
        let renamed = renamed_thread(comparison);
        for (run, scale) in comparison.baseline_scales() {
            self.add(configuration, run, renamed, |amounts, amount| amounts.expected += amount * scale);
        }
    }

    /// A configuration's parameters become the outermost frame.
    fn add(
        &mut self,
        configuration: &'a Configuration<'_>,
        run: &ScaledRecording<'a>,
        renamed: Option<(&'a str, &'a str)>,
        count: impl Fn(&mut Amounts, f64),
    ) {
        let Some(stacks) = &run.recording.stacks else { return };
        let root = (!configuration.params.is_empty()).then(|| self.frame(configuration.params.to_string()));
        let matching = configuration.comparison.as_ref().map(|comparison| &comparison.matching);
        let functions: Vec<u32> =
            stacks.functions.iter().map(|function| self.frame(frame_name(function, matching))).collect();
        for stack in &stacks.stacks {
            let thread = stack.thread.as_deref().map(|thread| {
                self.frame(renamed.filter(|(old, _)| *old == thread).map_or(thread, |(_, new)| new))
            });
            let frames = root
                .into_iter()
                .chain(thread)
                .chain(stack.frames.iter().map(|frame| functions[frame.0 as usize]));
            count(self.stacks.entry(frames.collect()).or_default(), run.amount(stack.weight));
        }
    }

    fn frame(&mut self, name: impl Into<Cow<'a, str>>) -> u32 {
        let name = name.into();
        let text = match printable(&name) {
            _ if name.is_empty() => "[unknown]".into(),
            Cow::Borrowed(_) if !name.contains(';') => name,
            // The format has no way to quote its separator, as in Java's `Ljava/lang/String;::hashCode`.
            text => text.replace(';', ":").into(),
        };
        self.frames.insert_full(text).0 as u32
    }

    pub fn name(&self, frame: u32) -> &str {
        &self.frames[frame as usize]
    }

    /// Frame by frame in the order of the alphabet, so that stacks with the same start lie together.
    pub fn sorted(&self) -> Vec<(&[u32], Amounts)> {
        let mut order: Vec<usize> = (0..self.frames.len()).collect();
        order.sort_unstable_by_key(|&frame| &self.frames[frame]);
        let mut ranks = vec![0; order.len()];
        order.into_iter().enumerate().for_each(|(rank, frame)| ranks[frame] = rank);

        let mut stacks: Vec<(&[u32], Amounts)> =
            self.stacks.iter().map(|(frames, amounts)| (&**frames, *amounts)).collect();
        stacks.sort_unstable_by(|(a, _), (b, _)| match a.iter().zip(*b).find(|(a, b)| a != b) {
            Some((&a, &b)) => ranks[a as usize].cmp(&ranks[b as usize]),
            None => a.len().cmp(&b.len()),
        });
        stacks
    }
}

/// A program's first thread has its name. So the busiest thread that only the baseline has is taken for the
/// busiest that only the new runs have.
fn renamed_thread<'a>(comparison: &Comparison<'a>) -> Option<(&'a str, &'a str)> {
    let [old, new] = [&comparison.baseline, &comparison.runs].map(|side| {
        let mut threads: IndexMap<&str, f64, RandomState> = IndexMap::default();
        for run in side {
            for stack in run.recording.stacks.iter().flat_map(|stacks| &stacks.stacks) {
                *threads.entry(stack.thread.as_deref().unwrap_or_default()).or_default() +=
                    run.amount(stack.weight);
            }
        }
        threads
    });
    let [old, new] = [(&old, &new), (&new, &old)].map(|(own, other)| {
        let only_own = own.iter().filter(|(name, _)| !other.contains_key(*name));
        only_own.max_by(|a, b| a.1.total_cmp(b.1)).map(|(name, _)| *name)
    });
    old.zip(new)
}

/// As is the custom, a frame without a name is its module in brackets.
fn frame_name<'a>(function: &'a Function, matching: Option<&'a Matching>) -> Cow<'a, str> {
    let module = function.module.as_deref();
    match (
        function.name.as_deref().filter(|name| *name != UNRESOLVED && !is_address(name)),
        module.and_then(|module| matching?.new_name(module)).or(module),
    ) {
        (Some(name), _) => name.into(),
        (None, Some(module)) if is_jit(module) => "[JIT]".into(),
        (None, Some(module)) if module.starts_with('[') => module.into(),
        (None, Some(module)) => format!("[{module}]").into(),
        (None, None) => function.name.as_deref().unwrap_or_default().into(),
    }
}
