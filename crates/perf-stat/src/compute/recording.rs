//! The result of one file, or of one live run.

use std::sync::Arc;

use super::row::{Part, Row};
use super::samples::Samples;
use super::totals::Totals;
use crate::model::interval::Scope;
use crate::model::label::Label;

#[derive(Debug, Default)]
pub struct Recording {
    /// The list is empty if the rows were written as they came.
    pub rows: Vec<Row>,
    pub samples: Samples,
    /// The chosen fields that the file has no event for and, if there are any, those that it has instead.
    pub lacking: Vec<Label>,
    pub other_fields: Vec<Label>,
    /// The commands of its runs, with how many runs each has. Output without a heading names none.
    pub commands: Vec<(Option<Label>, usize)>,
    pub scope: Scope,
    /// The runs of one round are compared as a pair.
    pub round: Option<u32>,
    /// Whether it is a run of `--against`.
    pub is_baseline: bool,
    pub roles: Option<Arc<Roles>>,
    /// Why one of its runs is no whole measurement, even if that run was left out.
    pub fault: Option<String>,
    /// Whether a signal ended every run that it kept.
    pub is_stopped: bool,
    /// For each part and command that lacks events, the counts that another file's may complete.
    pub passes: Vec<(Part, Totals)>,
    /// The warning of events that it lacks, which waits for those other files.
    pub absence: Option<Absence>,
}

/// The fields that play a part of their own in a measurement of commands.
#[derive(Debug, PartialEq, Eq)]
pub struct Roles {
    /// Those that are made of what the command prints.
    pub captured: Vec<String>,
    /// Those that only the rounds alone give. There are none unless there were pairs.
    pub alone: Vec<String>,
}

#[derive(Debug)]
pub struct Absence {
    pub fields: Vec<Label>,
    pub warning: String,
}

impl Recording {
    pub fn has_several_commands(&self) -> bool {
        self.commands.len() > 1
    }
}
