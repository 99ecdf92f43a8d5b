//! `avg-cpu:  %user   %nice %system %iowait  %steal   %idle`
//!
//! Names what users keep of their load and we do not read.

use bstr::ByteSlice;

/// Any of the marks tells the layout, and the first layout that fits is the one.
const LAYOUTS: [(&[&str], &str); 9] = [
    (
        &["[::]"],
        "this is a benchmark's log, and no recording of load; a log comes first, and its recordings after it",
    ),
    (
        &["{\"log\":"],
        "this is docker's own log file, which wraps each line in JSON; docker logs CONTAINER gives the plain text",
    ),
    (
        &["avg-cpu"],
        "this is iostat's output, whose first report cannot be told from the mean since boot; \
         record with mpstat -P ALL 1",
    ),
    (
        &["%wio", "minf mjf", "SunOS ", "AIX ", "HP-UX ", "Darwin ", "%usr  %nice   %sys   %idle"],
        "this is the sar or mpstat of another system, such as AIX, Solaris, HP-UX or macOS; \
         only Linux's sysstat is read, as from sar -u -P ALL 1",
    ),
    (
        &["\t%idle\t", "; %idle;", "%idle[...]", "<sysstat"],
        "this is sadf's -p, -r, -x or -h layout; give sadf -j FILE -- -u ALL -P ALL, or the same with -d",
    ),
    (
        &["# hostname", "interval;timestamp"],
        "this is sadf -d's layout, but without a whole sample of CPU load, or with its columns changed; \
         give sadf -d FILE -- -u ALL -P ALL as it is printed",
    ),
    (
        &[" swpd "],
        "this is vmstat's output, which does not give the number of CPUs; record with mpstat -P ALL 1",
    ),
    (&["%Cpu", "Cpu(s):"], "this is top's output; record with mpstat -P ALL 1"),
    (
        &["%CPU", "task-cpu-load"],
        "this is the load of single processes, as from pidstat or ps; record with mpstat -P ALL 1",
    ),
];

const STAMPED_JSON: &str = "the JSON has a prefix before each line; \
                            give docker logs without -t or journalctl -o cat, or record as text";

/// What a file that starts so is, and the command that gives what is read.
pub fn describe(start: &[u8]) -> Option<&'static str> {
    let is_stamped = |line: &[u8]| {
        line.split_once_str("\"timestamp\"").is_some_and(|(before, _)| {
            before.iter().any(u8::is_ascii_alphanumeric) && !before.contains(&b'"')
        })
    };
    let layout = LAYOUTS.iter().find(|(marks, _)| marks.iter().any(|mark| start.contains_str(mark)));
    layout.map(|(_, what)| *what).or_else(|| start.lines().any(is_stamped).then_some(STAMPED_JSON))
}
