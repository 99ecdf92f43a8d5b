//! What shells and perf say of a program that died of a signal.
//!
//! ```text
//! run.sh: line 4: 31877 Segmentation fault      (core dumped) ./app
//! ./app: Killed
//! ```

use shared::base::scan::is_digits;
use shared::base::signal::DESCRIPTIONS;

/// glibc keeps the two real-time signals before this one for itself.
const FIRST_REAL_TIME: u32 = 34;

/// The signal that this line tells of.
pub fn of_line(words: &[&str]) -> Option<u32> {
    let is_number = |word: &str| is_digits(word.trim_end_matches(':').as_bytes());
    match words {
        [.., "terminated", "by", "signal", signal] => signal.parse().ok(),
        // bash goes on with the command, and the others do not.
        [_, "line", line, process, rest @ ..] if is_number(line) && is_number(process) => {
            Some(described(rest)?.0)
        }
        [program, rest @ ..] if program.ends_with(':') => alone(rest),
        _ => alone(words),
    }
}

fn alone(words: &[&str]) -> Option<u32> {
    let (signal, rest) = described(words)?;
    matches!(rest, [] | ["(core", "dumped)", ..]).then_some(signal)
}

/// The signal whose description `words` start with, and the words after it.
fn described<'a>(words: &'a [&'a str]) -> Option<(u32, &'a [&'a str])> {
    if let ["Real-time", "signal", number, rest @ ..] = words {
        return Some((FIRST_REAL_TIME + u32::from(number.parse::<u8>().ok()?), rest));
    }
    let first = words.first()?;
    DESCRIPTIONS.iter().filter(|(text, _)| text.starts_with(first)).find_map(|&(text, signal)| {
        let (own, rest) = words.split_at_checked(text.split(' ').count())?;
        // bash pads the description to 24 columns, which `Floating point exception` fills.
        let own = own.iter().map(|word| word.trim_end_matches("(core"));
        text.split(' ').eq(own).then_some((signal, rest))
    })
}
