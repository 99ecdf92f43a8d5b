//! Folded stacks: `thread;outermost;innermost samples`.

use std::io::Write;

use anyhow::Result;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use shared::base::text::printable;

use crate::compare::ScaledRecording;
use crate::model::{Function, UNRESOLVED, is_address};
use crate::study::{Configuration, Study};

/// Stacks by the text of their frames, in which functions of one name in different modules are one.
#[derive(Default)]
pub struct Folded {
    frames: IndexSet<String, RandomState>,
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
        for frame in frames {
            line.extend_from_slice(frame.as_bytes());
            line.push(b';');
        }
        line.pop();
        writeln!(line, " {}", amounts.now as u64)?;
        out.write_all(&line)?;
    }
    Ok(())
}

impl Folded {
    pub fn add_runs(&mut self, configuration: &Configuration<'_>) {
        for run in &configuration.runs {
            self.add(configuration, run, |amounts, amount| amounts.now += amount);
        }
    }

    pub fn add_baseline(&mut self, configuration: &Configuration<'_>) {
        for (run, scale) in
            configuration.judged.iter().flat_map(|(comparison, _)| comparison.baseline_scales())
        {
            self.add(configuration, run, |amounts, amount| amounts.expected += amount * scale);
        }
    }

    /// A configuration's parameters become the outermost frame.
    fn add(
        &mut self,
        configuration: &Configuration<'_>,
        run: &ScaledRecording<'_>,
        count: impl Fn(&mut Amounts, f64),
    ) {
        let Some(stacks) = &run.recording.stacks else { return };
        let root = (!configuration.params.is_empty()).then(|| self.frame(&configuration.params.to_string()));
        let functions: Vec<u32> =
            stacks.functions.iter().map(|function| self.frame(&frame_name(function))).collect();
        for stack in &stacks.stacks {
            let thread = stack.thread.as_deref().map(|thread| self.frame(thread));
            let frames = root
                .into_iter()
                .chain(thread)
                .chain(stack.frames.iter().map(|frame| functions[frame.0 as usize]));
            count(self.stacks.entry(frames.collect()).or_default(), run.amount(stack.weight));
        }
    }

    fn frame(&mut self, name: &str) -> u32 {
        // The format has no way to quote its separator, as in Java's `Ljava/lang/String;::hashCode`.
        let text = if name.is_empty() { "[unknown]".to_owned() } else { printable(name).replace(';', ":") };
        self.frames.insert_full(text).0 as u32
    }

    /// Frame by frame in the order of the alphabet, so that stacks with the same start lie together.
    pub fn sorted(&self) -> impl Iterator<Item = (impl ExactSizeIterator<Item = &str>, Amounts)> {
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
        stacks.into_iter().map(|(frames, amounts)| {
            (frames.iter().map(|&frame| self.frames[frame as usize].as_str()), amounts)
        })
    }
}

/// As is the custom, a frame without a name is its module in brackets.
fn frame_name(function: &Function) -> String {
    match (
        function.name.as_deref().filter(|name| *name != UNRESOLVED && !is_address(name)),
        function.module.as_deref(),
    ) {
        (Some(name), _) => name.to_owned(),
        (None, Some(module)) if module.starts_with("[JIT] tid ") => "[JIT]".to_owned(),
        (None, Some(module)) if module.starts_with('[') => module.to_owned(),
        (None, Some(module)) => format!("[{module}]"),
        (None, None) => function.name.as_deref().unwrap_or_default().to_owned(),
    }
}
