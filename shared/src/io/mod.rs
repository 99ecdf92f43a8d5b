//! Reading text, writing results safely, and the dfatool logfile.

mod binary;
pub(crate) mod held_back;
pub mod input;
pub mod logfile;
pub mod output;
mod xz;
