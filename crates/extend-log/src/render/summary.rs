//! A table with a row of means for each configuration.

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::ByteSlice;
use shared::logfile::{self, Value};
use shared::table::{Cell, Table};

use crate::Experiment;
use crate::load::Means;
use crate::spool::Spool;
use crate::template::Template;

/// With the spool of `--join`, the means of the log's own attributes come first.
pub fn table(experiments: &[Experiment], template: &Template, spool: Option<&mut Spool>) -> Result<Table> {
    let logged = match spool {
        Some(spool) => logged_means(spool, experiments.len())?,
        None => vec![Means::default(); experiments.len()],
    };
    let loads: Vec<Means> = experiments.iter().map(|e| Means::of_attributes(&e.measurement.loads)).collect();
    let (logged_names, load_names) = (names(&logged), names(&loads));

    let params = template.params().iter().map(String::as_str);
    let header = params.chain(logged_names.clone()).chain(["samples"]).chain(load_names.clone());
    let mut table = Table::new("Means by configuration, with load in CPUs", header);
    table.key_columns = template.params().len();
    for ((experiment, logged), load) in experiments.iter().zip(&logged).zip(&loads) {
        let param = |name: &String| experiment.configuration.params[name.as_bytes()].cell();
        let mut row: Vec<Cell> = template.params().iter().map(param).collect();
        row.extend(logged_names.iter().map(|name| Cell::rounded(logged.get(name), 2)));
        row.push(experiment.measurement.loads.len().into());
        row.extend(load_names.iter().map(|name| Cell::rounded(load.get(name), 2)));
        table.rows.push(row);
    }
    Ok(table)
}

/// Records of different names measure different things, so their attributes stay apart.
fn logged_means(spool: &mut Spool, configurations: usize) -> Result<Vec<Means>> {
    let has_several_names = spool.has_several_names();
    let mut means = vec![Means::default(); configurations];
    spool.replay(|record, configuration| {
        let prefix = if has_several_names { format!("{}: ", record.name.as_bstr()) } else { String::new() };
        for (name, value) in logfile::fields(record.attributes, Value::attribute)? {
            if let (Some(index), Value::Float(value)) = (configuration, value) {
                means[index].add(format!("{prefix}{}", name.as_bstr()), value);
            }
        }
        Ok(())
    })?;
    Ok(means)
}

fn names(means: &[Means]) -> BTreeSet<&str> {
    means.iter().flat_map(Means::iter).map(|(name, _)| name).collect()
}
