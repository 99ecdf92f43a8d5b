//! The records that the log, CSV and JSON list, made one at a time.

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::experiment::Filter;

use crate::compute::groups::{Groups, name_key};
use crate::compute::join::{Joined, Joiner};
use crate::compute::summary::Group;
use crate::model::load::Load;
use crate::model::record::{Fields, Record};
use crate::model::sweep::{Entry, Sweep};
use crate::read::spool::Spool;

pub struct Records {
    pub kind: Kind,
    /// Of `--where`.
    pub filter: Filter,
}

pub enum Kind {
    /// A record of this name for each sample.
    OfSamples { name: String },
    /// The log's own, with their mean load.
    Joined(Spool),
}

pub enum Item<'a> {
    Record(Row<'a>),
    /// A line that only a log can hold.
    Trace(&'a [u8]),
}

pub struct Row<'a> {
    pub record: &'a Record,
    /// The sample that the record was made from.
    pub sample: Option<&'a Load>,
    /// False only if the row before had the same keys.
    pub has_new_keys: bool,
}

impl Records {
    pub fn for_each_item(
        &mut self,
        sweep: &Sweep,
        mut each: impl FnMut(Item<'_>) -> Result<()>,
    ) -> Result<()> {
        let is_kept = |Record { name, params, .. }: &Record| {
            let own = params.iter().map(|(key, value)| (key.to_str_lossy(), value.spelling()));
            let all = [(name_key(sweep).into(), name.clone())].into_iter().chain(own);
            self.filter.keeps(&all.map(|(key, value)| (key, value.to_str_lossy().into_owned())).collect())
        };
        let mut each = |item: Item<'_>| match &item {
            Item::Record(row) if !self.filter.0.is_empty() && !is_kept(row.record) => Ok(()),
            _ => each(item),
        };
        match &mut self.kind {
            Kind::OfSamples { name } => {
                for configuration in &sweep.configurations {
                    let params = configuration.params.clone();
                    let mut record = Record { name: name.as_str().into(), params, attributes: Fields::new() };
                    let loads = &sweep[configuration.recording].loads;
                    for load in configuration.samples.ranges().flat_map(|samples| &loads[samples]) {
                        record.attributes = load.attributes();
                        each(Item::Record(Row { record: &record, sample: Some(load), has_new_keys: true }))?;
                    }
                }
                Ok(())
            }
            Kind::Joined(spool) => {
                let mut joiner = Joiner::new(sweep);
                spool.replay(|entry| match entry {
                    Entry::Trace(line) => each(Item::Trace(line)),
                    Entry::Record(logged) => {
                        let Joined { record, has_new_keys } = joiner.join(logged)?;
                        each(Item::Record(Row { record, sample: None, has_new_keys }))
                    }
                })
            }
        }
    }

    /// The records by configuration, for the summary.
    pub fn groups(&mut self, sweep: &Sweep, warnings: &mut Warnings) -> Result<Vec<Group>> {
        let Kind::Joined(spool) = &mut self.kind else {
            return Groups::of_configurations(sweep).finish(warnings);
        };
        let mut groups = Groups::empty(sweep);
        spool.replay_records(|record| groups.add(record, warnings))?;
        groups.finish(warnings)
    }

    pub fn for_each_row(&mut self, sweep: &Sweep, mut each: impl FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        self.for_each_item(sweep, |item| match item {
            Item::Record(row) => each(row),
            Item::Trace(_) => Ok(()),
        })
    }
}
