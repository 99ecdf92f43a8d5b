//! How a run ended, from the result logs and its own `speccmds.out`.

use std::fmt;
use std::time::Duration;

use super::local_time::LocalTime;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    BuildError,
    SetupError,
    RunError,
    Invalid,
    NotRun,
}

/// What a log says of a workload. Of several, the greatest counts: one bad iteration spoils a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoggedState {
    #[default]
    Built,
    /// To be run, but the log breaks off before it is set up.
    Selected,
    /// Set up, and left at that, as by `--action runsetup`.
    SetUp,
    /// Set up, but the log breaks off before it is run.
    Due,
    Success,
    /// Started, with no word of its end.
    Running,
    /// CPU2006 does not always say which kind of error.
    Error,
    Invalid,
    RunError,
    SetupError,
    BuildError,
}

/// What specinvoke says of the commands of a run folder.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Since 1970.
    pub started: Option<Duration>,
    /// The same instant as logs give it.
    pub began: Option<LocalTime>,
    /// `None` if no command is known to have started.
    pub exit: Option<Exit>,
    /// From the first command's start to the last one's end.
    pub seconds: Option<f64>,
}

/// How the first command that failed ended, if any did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Clean,
    Signal(u64),
    Status(u64),
    Unfinished,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clean => write!(f, "every command exited with status 0"),
            Self::Signal(signal) => write!(f, "a command died of signal {signal}"),
            Self::Status(status) => write!(f, "a command exited with status {status}"),
            Self::Unfinished => write!(f, "a command has not finished"),
        }
    }
}

impl Status {
    /// `None` if the workload ran, and nothing says how that ended. `has_output` is whether a run left files.
    pub fn new(state: Option<LoggedState>, exit: Option<Exit>, has_output: bool) -> Option<Self> {
        Some(match (state, exit) {
            (Some(LoggedState::BuildError), _) => Self::BuildError,
            (Some(LoggedState::SetupError), _) => Self::SetupError,
            (_, Some(Exit::Signal(_) | Exit::Status(_) | Exit::Unfinished)) => Self::RunError,
            // If every command succeeded, what was left to fail is the comparison of the output.
            (Some(LoggedState::Invalid), _) | (Some(LoggedState::Error), Some(Exit::Clean)) => Self::Invalid,
            (Some(LoggedState::RunError | LoggedState::Error), _) => Self::RunError,
            (Some(LoggedState::Success), _) => Self::Ok,
            (Some(LoggedState::Running), _)
            | (Some(LoggedState::Selected | LoggedState::Due), Some(Exit::Clean)) => {
                return None;
            }
            (Some(LoggedState::Built | LoggedState::SetUp) | None, Some(Exit::Clean)) => Self::Ok,
            (_, None) if has_output => return None,
            (_, None) => Self::NotRun,
        })
    }

    /// From the code that SPEC gives a failed iteration in a log or an `.rsf`.
    pub fn of_error_code(code: &[u8]) -> Self {
        match code {
            b"VE" => Self::Invalid,
            b"CE" => Self::BuildError,
            _ => Self::RunError,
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

    /// What went wrong, to follow a workload's name in a message.
    pub fn fault(self) -> Option<&'static str> {
        match self {
            Self::Ok => None,
            Self::BuildError => Some("did not build"),
            Self::SetupError => Some("could not be set up"),
            Self::RunError => Some("failed while it ran"),
            Self::Invalid => Some("gave wrong output"),
            Self::NotRun => Some("was not run"),
        }
    }
}
