//! Finding SPEC's files, and a reader for each kind.

pub mod folder_times;
pub mod invocation;
pub mod logs;
mod paths;
pub mod report;
pub mod result_file;
pub mod result_log;
pub mod results;
pub mod rsf;
pub mod run_folder;
pub mod sde;
pub mod select;
pub mod speccmds;
pub mod specinvoke;
pub mod tree;
