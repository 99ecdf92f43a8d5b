//! What a run has found, from which a format takes the records or the summary.

use anyhow::Result;
use shared::base::Warnings;
use shared::experiment::Summary;

use crate::compute::groups::Groups;
use crate::compute::summary;
use crate::model::sweep::Sweep;
use crate::records::Records;

pub struct Results {
    pub sweep: Sweep,
    pub records: Records,
    /// Of `--fields`.
    pub fields: Vec<String>,
    /// Those of the summary, which is only made if it is shown.
    pub warnings: Warnings,
}

impl Results {
    pub fn summary(&mut self) -> Result<Summary> {
        let groups = match &mut self.records {
            Records::OfSamples { .. } => Groups::of_configurations(&self.sweep),
            Records::Joined(spool) => {
                let mut groups = Groups::empty(&self.sweep);
                spool.replay_records(|record| groups.add(record, &mut self.warnings))?;
                groups
            }
        };
        summary::of(&groups.finish(&mut self.warnings)?, &self.fields)
    }
}
