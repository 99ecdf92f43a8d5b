//! `result/CPU2017.NNN.log`, runcpu's account of one invocation.

use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::input::Input;

use crate::run_name::RunName;
pub use crate::run_name::{Size, Tune};
pub use crate::select::Experiment;

/// The telling lines have their facts in their first words; a few list many workloads.
const MAX_WORDS: usize = 4096;

/// What a log says of a workload. Of several, the greatest counts: one bad iteration spoils a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    #[default]
    Built,
    /// Set up or started, with no result in this log.
    Begun,
    Success,
    /// CPU2006 does not say which kind of error.
    Error,
    Invalid,
    RunError,
    SetupError,
    BuildError,
}

#[derive(Debug, Default)]
pub struct Mention {
    pub verdict: Verdict,
    /// The numbers of the run folders that the log set up, where it says.
    pub folders: Vec<u64>,
}

/// What the log says of each workload, by name. Empty if it is about another experiment.
pub fn read(mut input: Input<'_>, experiment: &Experiment) -> Result<HashMap<Vec<u8>, Mention>> {
    let mut reader = Reader { experiment, mentions: HashMap::new(), setting_up_ours: true };
    let mut has_label = false;
    while let Some(line) = input.next_line()? {
        let words: Vec<&[u8]> =
            line.text.fields_with(|c| c.is_ascii_whitespace() || c == ',').take(MAX_WORDS).collect();
        let is_ours = match words.as_slice() {
            [b"Label" | b"Ext", b"=", labels @ ..] if !has_label => {
                has_label = true;
                labels.contains(&experiment.label.as_bytes())
            }
            [b"Tune", b"=", tunes @ ..] => tunes.iter().any(|&tune| tune == b"all" || reader.is_tune(tune)),
            [b"Size", b"=", sizes @ ..] => sizes.iter().any(|&size| size == b"all" || reader.is_size(size)),
            // A --fake run logs successes without running anything.
            [b"%%", b"Fake", b"commands", ..] => false,
            words => {
                reader.line(words);
                true
            }
        };
        if !is_ours {
            return Ok(HashMap::new());
        }
    }
    if !has_label && !reader.mentions.is_empty() {
        bail!("{}: no Label line says which run this is about", input.name());
    }
    Ok(reader.mentions)
}

struct Reader<'a> {
    experiment: &'a Experiment,
    mentions: HashMap<Vec<u8>, Mention>,
    /// A setup error names no tune or size; it belongs to the `Setting up` line before it.
    setting_up_ours: bool,
}

impl Reader<'_> {
    fn line(&mut self, words: &[&[u8]]) {
        match words {
            [b"Success", workload, tune, size, ..] if self.is_tune(tune) && self.is_size(size) => {
                self.note(workload, Verdict::Success);
            }
            [b"Error", workload, tune, size, details @ ..] if self.is_tune(tune) && self.is_size(size) => {
                let verdict = match details.iter().find_map(|word| word.strip_prefix(b"errorcode=")) {
                    Some(b"VE") => Verdict::Invalid,
                    Some(b"CE") => Verdict::BuildError,
                    Some(_) => Verdict::RunError,
                    None => Verdict::Error,
                };
                self.note(workload, verdict);
            }
            [b"Setting", b"up", workload, details @ ..] | [b"Running", workload, details @ ..] => {
                self.setting_up_ours = details.iter().any(|word| self.is_tune(word))
                    && details.iter().any(|word| self.is_size(word));
                if self.setting_up_ours {
                    let folders = details
                        .iter()
                        .filter_map(|word| RunName::parse(word.trim_with(|c| c == '(' || c == ')')));
                    self.note(workload, Verdict::Begun).folders.extend(folders.map(|name| name.number));
                }
            }
            [b"***", b"Error", b"during", b"benchmark", b"setup", b"for", workload, ..]
                if self.setting_up_ours =>
            {
                self.note(workload, Verdict::SetupError);
            }
            [b"***", b"Error", b"building", workload, tune @ ..]
                if tune.first().is_none_or(|tune| self.is_tune(tune)) =>
            {
                self.note(workload, Verdict::BuildError);
            }
            [b"Build", b"errors" | b"errors:", list @ ..] => self.note_all(list, Verdict::BuildError),
            [b"Build", b"successes" | b"successes:", list @ ..] => self.note_all(list, Verdict::Built),
            [b"Setup", b"errors:", list @ ..] => self.note_all(list, Verdict::SetupError),
            _ => {}
        }
    }

    /// From a list such as `525.x264_r(base), 548.exchange2_r(peak; CE)`.
    fn note_all(&mut self, list: &[&[u8]], verdict: Verdict) {
        for (workload, tune) in list.iter().filter_map(|item| item.split_once_str("(")) {
            if tune.starts_with(self.experiment.tune.name().as_bytes()) {
                self.note(workload, verdict);
            }
        }
    }

    fn note(&mut self, workload: &[u8], verdict: Verdict) -> &mut Mention {
        let mention = self.mentions.entry(workload.to_vec()).or_default();
        mention.verdict = mention.verdict.max(verdict);
        mention
    }

    fn is_tune(&self, word: &[u8]) -> bool {
        Tune::parse(word) == Some(self.experiment.tune)
    }

    fn is_size(&self, word: &[u8]) -> bool {
        Size::parse(word).is_some_and(|size| size.family() == self.experiment.size.family())
    }
}
