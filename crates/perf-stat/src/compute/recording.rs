//! The result of one file, or of one live run.

use super::row::Row;
use super::samples::Samples;
use crate::model::label::Label;

#[derive(Debug, Default)]
pub struct Recording {
    /// The list is empty if the rows were written as they came.
    pub rows: Vec<Row>,
    pub samples: Samples,
    /// The chosen fields that the file has no event for and, if there are any, those that it has instead.
    pub lacking: Vec<Label>,
    pub other_fields: Vec<Label>,
    /// perf's line, if a signal ended the command.
    pub crash: Option<String>,
}
