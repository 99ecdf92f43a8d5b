//! The inside of the `cpu2017-collector` program, public only for its tests and fuzz targets.
#![doc(hidden)]

mod catalog;
pub mod cli;
mod collect;
mod render;
pub mod result_log;
mod run_name;
pub mod sde;
mod select;
pub mod speccmds;
pub mod specinvoke;
mod status;
mod tree;

use anyhow::Result;
use shared::app::Outcome;
use shared::progress;
use shared::warning::Warnings;

use crate::cli::Options;
use crate::tree::Tree;

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let tree = Tree::open(&options.dir)?;
    let workloads = catalog::choose(&tree.workloads, &options.workloads, options.filter)?;
    if options.list {
        let runs =
            progress::during("searching", || select::list(&tree, &workloads, &options.query, warnings))?;
        render::runs(options, &runs, warnings)?;
    } else {
        let collection = progress::during("reading", || collect::all(&tree, &workloads, options, warnings))?;
        options.output.refuse_inputs(collection.inputs(&tree))?;
        render::rows(options, &collection.rows, warnings)?;
    }
    Ok(Outcome::Done)
}
