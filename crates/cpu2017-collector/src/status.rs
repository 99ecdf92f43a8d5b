//! How a run ended, from the result logs and its own `speccmds.out`.

use crate::result_log::{Mention, Verdict};
use crate::specinvoke::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    BuildError,
    SetupError,
    RunError,
    Invalid,
    NotRun,
}

impl Status {
    /// `mentions` are what each log says of the workload, newest first;
    /// `folder` is the number of its run folder, if it has one.
    pub fn new<'a>(
        mentions: impl Iterator<Item = &'a Mention>,
        folder: Option<u64>,
        outcome: Option<&Outcome>,
    ) -> Self {
        let crashed = outcome.is_some_and(|outcome| outcome.failure().is_some());
        let ran = outcome.is_some_and(|outcome| outcome.children_finished > 0);
        match newest_verdict(mentions, folder) {
            Some(Verdict::BuildError) => Self::BuildError,
            Some(Verdict::SetupError) => Self::SetupError,
            _ if crashed => Self::RunError,
            Some(Verdict::Invalid) => Self::Invalid,
            // If every command succeeded, what was left to fail is the comparison of the output.
            Some(Verdict::Error) if ran => Self::Invalid,
            Some(Verdict::RunError | Verdict::Error) => Self::RunError,
            Some(Verdict::Success) => Self::Ok,
            Some(Verdict::Built | Verdict::Begun) | None if ran => Self::Ok,
            Some(Verdict::Built | Verdict::Begun) | None => Self::NotRun,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::BuildError => "build-error",
            Self::SetupError => "setup-error",
            Self::RunError => "run-error",
            Self::Invalid => "invalid",
            Self::NotRun => "not-run",
        }
    }
}

fn newest_verdict<'a>(mentions: impl Iterator<Item = &'a Mention>, folder: Option<u64>) -> Option<Verdict> {
    let mut built_since = false;
    for Mention { verdict, folders } in mentions {
        let is_elsewhere = folder.is_some_and(|number| !folders.is_empty() && !folders.contains(&number));
        match verdict {
            Verdict::BuildError if built_since => {}
            _ if *verdict == Verdict::Built || is_elsewhere => built_since = true,
            _ => return Some(*verdict),
        }
    }
    None
}
