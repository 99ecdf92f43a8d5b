//! The few kinds of line in a log that tell how a run went.

use bstr::ByteSlice;
use shared::base::scan::integer;
use shared::io::input::Ending;

use crate::model::catalog;
use crate::model::local_time::LocalTime;
use crate::model::run_name::{RunName, Size, Tune};
use crate::model::status::{LoggedState, Status};

/// The telling lines have their facts in their first words; a few list many workloads.
const MAX_WORDS: usize = 4096;
/// `log_timestamp`, a batch system or a CI service can put words of any shape before each line.
const MAX_STAMP_WORDS: usize = 8;

type Word<'a> = &'a [u8];

pub enum Line<'a> {
    /// `runcpu v5825 started at 2019-04-06 19:42:56 on "host"`
    Started,
    /// `runcpu finished at ...`, or the totals before it: `Success: 3x505.mcf_r`
    Finished(Option<LocalTime>),
    /// `%% Fake commands from benchmark_run`
    Fake,
    /// `Tune      = base,peak`
    Header(Word<'a>, &'a [Word<'a>]),
    /// `Benchmarks selected: 500.perlbench_r, 502.gcc_r`
    Selected(&'a [Word<'a>]),
    /// `Setting up 505.mcf_r test base gcc-m64 (1 copy): run_base_test_gcc-m64.0000`
    SettingUp(Start<'a>),
    /// `Running (#2) 429.mcf ref base gcc default (10 copies)`
    Running(Start<'a>),
    /// `429.mcf: copy 0 non-zero return code`, or `*** Miscompare of inp.out`
    Cause(LoggedState),
    /// `Success 505.mcf_r base refrate ratio=4.05, runtime=399.012346, copies=1`, or `Error ...`
    Ended(End<'a>),
    /// `*** Error building 548.exchange2_r base`
    BuildError(Word<'a>, Option<Tune>),
    /// `*** Error during benchmark setup for 525.x264_r`
    SetupError(Word<'a>),
    /// `Build errors for intrate: 525.x264_r(base), 548.exchange2_r(peak; CE)`, and its like
    Summary(LoggedState, &'a [Word<'a>]),
}

pub struct Start<'a> {
    pub workload: Word<'a>,
    pub tune: Tune,
    pub size: Size,
    pub label: Option<Word<'a>>,
    /// Only a rate run names them, even if there is one.
    pub copies: Option<u64>,
    pub folders: Vec<u64>,
}

pub struct End<'a> {
    pub workload: Word<'a>,
    pub tune: Tune,
    pub size: Size,
    /// `None` for an error without a code, as all of CPU2006's are.
    pub status: Option<Status>,
    pub seconds: Option<f64>,
    pub ratio: Option<f64>,
    pub copies: Option<u64>,
}

/// The words of a line. Where the log breaks off, the last is left out unless it is plainly whole.
pub fn words(text: &[u8], ending: Ending) -> Vec<Word<'_>> {
    let words = text.split(|&byte| byte.is_ascii_whitespace() || byte == b',');
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).take(MAX_WORDS).collect();
    if ending == Ending::EndOfInput {
        words.pop_if(|word| !is_whole(word));
    }
    words
}

fn is_whole(word: Word<'_>) -> bool {
    match word.split_once_str("=") {
        Some((b"errorcode", code)) => code.len() == 2,
        Some((b"runtime", time)) => time.split_once_str(".").is_some_and(|(_, places)| places.len() == 6),
        _ => Tune::parse(word).is_some() || word.to_str().is_ok_and(catalog::is_workload),
    }
}

impl<'a> Line<'a> {
    pub fn parse(words: &'a [Word<'a>]) -> Option<Self> {
        (0..words.len().min(MAX_STAMP_WORDS + 1)).find_map(|stamp| Self::without_stamp(&words[stamp..]))
    }

    fn without_stamp(words: &'a [Word<'a>]) -> Option<Self> {
        Some(match words {
            [b"runcpu" | b"runspec", _, b"started", b"at", ..] => Self::Started,
            [b"runcpu" | b"runspec", b"finished", rest @ ..] => {
                Self::Finished(rest.get(1..).and_then(|time| LocalTime::parse(&time.join(&b' '))))
            }
            [b"Success:" | b"Error:", count, ..] if is_count(count) => Self::Finished(None),
            [b"%%", b"Fake", b"commands", ..] => Self::Fake,
            [key @ (b"Verbosity" | b"Action" | b"Tune" | b"Label" | b"Ext" | b"Size"), b"=", values @ ..] => {
                Self::Header(key, values)
            }
            [b"Benchmarks", b"selected:", list @ ..] => Self::Selected(list),
            [b"Setting", b"up", rest @ ..] => Self::SettingUp(start(rest)?),
            [b"Running", [b'(', b'#', ..], rest @ ..] | [b"Running", rest @ ..] => {
                Self::Running(start(rest)?)
            }
            [b"copy", _, b"non-zero", b"return", ..] => Self::Cause(LoggedState::RunError),
            [b"***", b"Miscompare", ..] => Self::Cause(LoggedState::Invalid),
            [b"Success", rest @ ..] => Self::Ended(End { status: Some(Status::Ok), ..end(rest)? }),
            [b"Error", rest @ ..] => Self::Ended(end(rest)?),
            [b"***", b"Error", b"building", workload, tune @ ..] => {
                Self::BuildError(workload, tune.first().and_then(|tune| Tune::parse(tune)))
            }
            [b"***", b"Error", b"during", b"benchmark", b"setup", b"for", workload, ..] => {
                Self::SetupError(workload)
            }
            [b"Build", b"errors" | b"errors:", list @ ..] => Self::Summary(LoggedState::BuildError, list),
            [b"Build", b"successes" | b"successes:", list @ ..] => Self::Summary(LoggedState::Built, list),
            [b"Setup", b"errors:", list @ ..] => Self::Summary(LoggedState::SetupError, list),
            _ => return None,
        })
    }
}

/// `3x505.mcf_r`
fn is_count(word: Word<'_>) -> bool {
    word.split_once_str("x").is_some_and(|(count, name)| integer(count).is_some() && name.contains(&b'.'))
}

fn start<'a>(words: &[Word<'a>]) -> Option<Start<'a>> {
    let (workload, details) = words.split_first()?;
    let tune_at = details.iter().position(|word| Tune::parse(word).is_some())?;
    let copies =
        details.windows(2).find(|pair| pair[1].starts_with(b"copies)") || pair[1].starts_with(b"copy)"));
    let folders = details.iter().filter_map(|word| RunName::parse(word.trim_with(|c| c == '(' || c == ')')));
    Some(Start {
        workload,
        tune: Tune::parse(details[tune_at])?,
        size: details.iter().find_map(|word| Size::parse(word))?,
        label: details.get(tune_at + 1).map(|label| label.strip_suffix(b":").unwrap_or(label)),
        copies: copies.and_then(|pair| integer(pair[0].strip_prefix(b"(")?)),
        folders: folders.map(|name| name.number).collect(),
    })
}

fn end<'a>(words: &[Word<'a>]) -> Option<End<'a>> {
    let [workload, tune, size, fields @ ..] = words else { return None };
    let field = |key: &[u8]| fields.iter().find_map(|word| word.strip_prefix(key));
    let number = |key| field(key)?.to_str().ok()?.parse().ok();
    let size = Size::parse(size)?;
    Some(End {
        workload,
        tune: Tune::parse(tune)?,
        size,
        status: field(b"errorcode=").map(Status::of_error_code),
        seconds: number(b"runtime="),
        ratio: number(b"ratio=").filter(|_| size.has_ratios()),
        copies: field(b"copies=").and_then(integer),
    })
}
