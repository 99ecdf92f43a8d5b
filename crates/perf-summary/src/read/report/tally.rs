//! Adds up rows on a second thread while more are read, in memory that follows the number of different names.

use anyhow::{Context, Result};

use super::layout::Row;
use super::totals::Totals;
use crate::model::{Body, ChildrenCell, Columns, Function, Place, Sums, Weight};
use crate::read::Detail;
use crate::read::names::Names;
use crate::read::relay::Relay;
use crate::read::texts::{Span, Texts};

const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 64 * BATCH_ROWS;

pub struct Tally {
    pub totals: Totals,
    batch: Batch,
    breakdown: Relay<Breakdown, Batch>,
}

#[derive(Default)]
struct Batch {
    stretches: Vec<Stretch>,
    /// One for each row of each stretch.
    functions: Vec<Span>,
    names: Texts,
}

/// Rows in succession that differ only in their function.
struct Stretch {
    thread: Span,
    module: Span,
    numbers: Numbers,
    rows: usize,
}

#[derive(Clone, Copy)]
struct Numbers {
    /// `None` for a row that stands for a caller or another event, and has no samples of its own.
    own: Option<Weight>,
    children_share: u64,
}

#[derive(Default)]
struct Breakdown {
    detail: Detail,
    threads: Names,
    modules: Names,
    /// Modules, owned by a thread.
    thread_modules: Names<Weight>,
    /// Owned by a module.
    functions: Names<Weight>,
    /// By the ids of thread and function, if `detail` asks for rows.
    rows: Vec<(u32, u32, Numbers)>,
}

impl Tally {
    pub fn new(detail: Detail) -> Self {
        let breakdown = Relay::new(Breakdown { detail, ..Breakdown::default() }, Breakdown::add);
        Self { totals: Totals::default(), batch: Batch::default(), breakdown }
    }

    #[inline(always)]
    pub fn add(&mut self, row: Row<'_>) -> Result<()> {
        let Batch { stretches, names, .. } = &mut self.batch;
        let numbers = Numbers { own: self.totals.own_weight(row.weight), children_share: row.children_share };
        self.totals.note_period(row.weight);
        stretches.push(Stretch {
            thread: names.push(row.thread),
            module: names.push(row.module),
            numbers,
            rows: 0,
        });
        self.add_like_last(row.function).map(drop)
    }

    /// Adds a row that differs from the last only in its function.
    /// False at the start of a batch, which takes the whole row and [`Tally::add`].
    #[inline(always)]
    pub fn add_like_last(&mut self, function: &[u8]) -> Result<bool> {
        let Batch { stretches, functions, names } = &mut self.batch;
        let Some(stretch) = stretches.last_mut() else { return Ok(false) };
        // No other sum can be larger than the total.
        self.totals.add(stretch.numbers.own).context("the counts add up to more than 64 bits hold")?;
        stretch.rows += 1;
        functions.push(names.push(function));
        if functions.len() == BATCH_ROWS || names.all().len() > BATCH_BYTES {
            self.send_batch()?;
        }
        Ok(true)
    }

    fn send_batch(&mut self) -> Result<()> {
        self.breakdown.send(&mut self.batch)?;
        self.batch.stretches.clear();
        self.batch.functions.clear();
        self.batch.names.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Body> {
        self.send_batch()?;
        Ok(self.breakdown.finish()?.into_body(self.totals.columns))
    }
}

impl Breakdown {
    fn add(&mut self, Batch { stretches, functions, names }: &Batch) -> Result<()> {
        let mut rest = &functions[..];
        for &Stretch { thread, module, numbers, rows } in stretches {
            let functions;
            (functions, rest) = rest.split_at(rows);
            if numbers.own.is_none() && self.detail < Detail::Children {
                continue;
            }
            let weight = numbers.own.unwrap_or_default();
            let thread = self.threads.id(names.get(thread))?;
            let (_, sum) = self.thread_modules.entry(thread, names.get(module))?;
            let module = self.modules.id(names.get(module))?;
            for &function in functions {
                let (function, own) = self.functions.entry(module, names.get(function))?;
                *own += weight;
                *sum += weight;
                if self.detail > Detail::Sums {
                    self.rows.push((thread, function, numbers));
                }
            }
        }
        Ok(())
    }

    fn into_body(self, columns: Columns) -> Body {
        let (threads, modules) = (self.threads.names(columns.thread), self.modules.names(columns.module));
        let function = |(module, name, weight): (usize, _, &Weight)| {
            (Function { module: modules[module].clone(), name }, *weight)
        };
        let functions: Vec<_> = self.functions.entries(columns.function).map(function).collect();
        if self.detail == Detail::Sums {
            let pairs = self.thread_modules.entries(columns.module);
            let pairs = pairs.map(|(thread, module, &weight)| ((threads[thread].clone(), module), weight));
            return Body::Sums(Sums { thread_modules: pairs.collect(), functions });
        }
        let (mut rows, mut children) = (Vec::new(), Vec::new());
        for (thread, function, Numbers { own, children_share: share }) in self.rows {
            let place = Place {
                thread: threads[thread as usize].clone(),
                function: functions[function as usize].0.clone(),
            };
            if self.detail == Detail::Children && share > 0 {
                children.push(ChildrenCell {
                    place: place.clone(),
                    share,
                    own_share: own.unwrap_or_default().share,
                    core_type: 0,
                });
            }
            rows.extend(own.map(|weight| (place, weight)));
        }
        Body::Rows { rows, children }
    }
}
