//! From what was measured to what the user asked to see: names merged, a part kept, callers added.

use anyhow::{Result, bail};
use clap::ValueEnum;
use regex::Regex;

use super::inclusive::{self, Total};
use super::names::without_type_arguments;
use super::profile::Basis;
use super::weight::merged;
use super::{
    Body, ChildrenCell, Columns, Function, Inclusive, Measured, Name, Place, Profile, Sampling, Stacks, Sums,
    UNRESOLVED, WHOLE_SHARE, Weight, is_address,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Weighting {
    /// As perf does: by period, which is by samples where all periods are equal.
    #[default]
    #[value(skip)]
    Natural,
    /// By samples, and of the rows that the report has, as the original does.
    #[value(skip)]
    Original,
    /// Every sample counts the same
    Samples,
    /// Every sample counts by its period, and costs are in events
    Overhead,
}

#[derive(Clone, Debug, Default)]
pub struct View {
    pub weighting: Weighting,
    pub group_threads: Option<Regex>,
    pub merge_unresolved: bool,
    pub short_names: bool,
    pub only: Only,
    pub children: bool,
    pub callers: Option<Regex>,
}

/// A sample is kept if each list is empty, or has a pattern that its name matches.
#[derive(Clone, Debug, Default)]
pub struct Only {
    pub threads: Vec<Regex>,
    pub modules: Vec<Regex>,
    pub functions: Vec<Regex>,
}

impl View {
    /// The profile and, if the input has them, its stacks.
    pub fn apply(&self, measured: Measured) -> Result<(Profile, Option<Stacks>)> {
        let Measured { sampling, columns, total, body } = measured;
        self.only.check(columns)?;
        let samples = sampling.all_samples.filter(|_| self.weighting != Weighting::Original);
        let hundred_percent = Weight {
            samples: samples.unwrap_or(total.samples),
            share: WHOLE_SHARE,
            period: sampling.event_count.unwrap_or_default(),
        };
        let mut profile = Profile {
            columns,
            total,
            whole: None,
            left_out: Vec::new(),
            has_even_periods: sampling.has_even_periods,
            basis: self.basis(&sampling, columns, total)?,
            weighting: self.weighting,
            event_count: sampling.event_count,
            hundred_percent,
            sums: Sums::default(),
            rows: Vec::new(),
            inclusive: None,
            callers: None,
        };
        let mut kept_stacks = None;
        match body {
            Body::Sums(sums) => profile.sums = self.sums(sums),
            Body::Rows { rows, children } => {
                let rows = rows.into_iter().map(|(place, weight)| (self.place(place), weight));
                self.set_rows(&mut profile, merged(rows))?;
                profile.inclusive = self.children.then(|| self.children(children, columns)).transpose()?;
            }
            Body::Stacks(stacks) => {
                let mut stacks = self.stacks(stacks);
                self.set_rows(&mut profile, merged(stacks.rows()))?;
                let functions = &stacks.functions;
                stacks
                    .stacks
                    .retain(|stack| self.only.keeps(&stack.thread, &functions[stack.own.0 as usize]));
                let total = |(place, weight)| (place, Total { weight, is_lower_bound: false });
                profile.inclusive =
                    self.children.then(|| Inclusive::new(stacks.totals().into_iter().map(total), false));
                let callers = |callee| stacks.callers(|function| matches(callee, &function.name));
                profile.callers = self.callers.as_ref().map(callers);
                kept_stacks = Some(stacks);
            }
        }
        Ok((profile, kept_stacks))
    }

    fn basis(&self, sampling: &Sampling, columns: Columns, total: Weight) -> Result<Basis> {
        let has_periods = columns.period && sampling.event_count >= Some(total.period.max(1));
        let lacks_periods = has_periods && sampling.event_count > Some(total.period);
        Ok(match self.weighting {
            Weighting::Samples if columns.samples && sampling.all_samples.is_none() => bail!(
                "rows are missing and periods vary, so the number of all samples is unknown; \
                 leave out --weight samples, or pass the whole report"
            ),
            Weighting::Samples | Weighting::Original if columns.samples => Basis::Samples,
            Weighting::Natural if sampling.has_even_periods && !lacks_periods => Basis::Samples,
            _ if has_periods => Basis::Period,
            _ if columns.share => Basis::Share,
            _ => bail!("--weight overhead needs an Overhead column or periods, and the profile has neither"),
        })
    }

    fn set_rows(&self, profile: &mut Profile, mut rows: Vec<(Place, Weight)>) -> Result<()> {
        if !self.only.is_empty() {
            let left_out = rows.extract_if(.., |(place, _)| !self.only.keeps_place(place));
            profile.left_out = left_out.map(|(place, weight)| (place.function, weight)).collect();
            let part: Weight = rows.iter().map(|(_, weight)| *weight).sum();
            if profile.size(part) == 0 {
                bail!("--only matches none of the samples");
            }
            profile.whole = Some(profile.hundred_percent);
            (profile.total, profile.hundred_percent) = (part, part);
        }
        (profile.sums, profile.rows) = (Sums::of(&rows), rows);
        Ok(())
    }

    fn children(&self, cells: Vec<ChildrenCell>, columns: Columns) -> Result<Inclusive> {
        if !self.only.modules.is_empty() || !self.only.functions.is_empty() {
            bail!(
                "a Children column also counts the samples that --only drops; \
                 pass the perf.data file or the text of perf script"
            );
        }
        // Threads are grouped afterwards: they share no samples, so their totals simply add up.
        let cells = cells.into_iter().map(|cell| {
            let function = self.function(cell.place.function);
            ChildrenCell { place: Place { function, ..cell.place }, ..cell }
        });
        let totals = inclusive::of_column(cells, columns.thread_id)
            .map(|(place, total)| (Place { thread: self.thread(place.thread), ..place }, total));
        Ok(Inclusive::new(totals.filter(|(place, _)| self.only.keeps_place(place)), true))
    }

    fn sums(&self, Sums { thread_modules, functions }: Sums) -> Sums {
        let pair = |((thread, module), weight)| ((self.thread(thread), module), weight);
        Sums {
            thread_modules: merged(thread_modules.into_iter().map(pair)),
            functions: merged(
                functions.into_iter().map(|(function, weight)| (self.function(function), weight)),
            ),
        }
    }

    fn stacks(&self, Stacks { functions, mut stacks, has_callers }: Stacks) -> Stacks {
        let functions: Vec<Function> =
            functions.into_iter().map(|function| self.function(function)).collect();
        stacks.iter_mut().for_each(|stack| stack.thread = self.thread(stack.thread.take()));
        Stacks { functions, stacks, has_callers }
    }

    fn place(&self, Place { thread, function }: Place) -> Place {
        Place { thread: self.thread(thread), function: self.function(function) }
    }

    fn thread(&self, thread: Name) -> Name {
        let (Some(pattern), Some(name)) = (&self.group_threads, &thread) else { return thread };
        let grouped = match pattern.captures(name).and_then(|found| found.get(1)) {
            Some(group) => group.as_str().into(),
            None => pattern.replace_all(name, ""),
        };
        // A thread called 12345 keeps its name.
        if grouped.is_empty() { thread } else { Some(grouped.into()) }
    }

    fn function(&self, function: Function) -> Function {
        let name = match function.name {
            Some(name) if self.merge_unresolved && is_address(&name) => Some(UNRESOLVED.into()),
            Some(name) if self.short_names => Some(without_type_arguments(&name).into()),
            name => name,
        };
        Function { name, ..function }
    }
}

impl Only {
    pub fn is_empty(&self) -> bool {
        self.threads.is_empty() && self.modules.is_empty() && self.functions.is_empty()
    }

    fn check(&self, columns: Columns) -> Result<()> {
        let kinds = [
            (&self.threads, columns.thread, "thread"),
            (&self.modules, columns.module, "module"),
            (&self.functions, columns.function, "function"),
        ];
        match kinds.into_iter().find(|(patterns, is_named, _)| !patterns.is_empty() && !is_named) {
            Some((.., kind)) => bail!("--only {kind} needs the names of {kind}s, and the profile has none"),
            None => Ok(()),
        }
    }

    fn keeps_place(&self, place: &Place) -> bool {
        self.keeps(&place.thread, &place.function)
    }

    fn keeps(&self, thread: &Name, function: &Function) -> bool {
        let allows =
            |patterns: &[Regex], name| patterns.is_empty() || patterns.iter().any(|one| matches(one, name));
        allows(&self.threads, thread)
            && allows(&self.modules, &function.module)
            && allows(&self.functions, &function.name)
    }
}

fn matches(pattern: &Regex, name: &Name) -> bool {
    name.as_deref().is_some_and(|name| pattern.is_match(name))
}
