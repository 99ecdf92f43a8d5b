#![no_main]

use extend_log::model::record::Record;
use extend_log::model::sweep::Entry;
use extend_log::read::log::{Request, scan};
use extend_log::read::source::Source;
use extend_log::read::time_keys::TimeKeys;
use shared::base::Warnings;
use shared::io::input::Input;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for time_keys in [None, TimeKeys::in_system_zone("start".into(), "end".into()).ok()] {
        let source = Source::Folder("m".into(), "{threads}".parse().unwrap());
        let request = Request {
            source,
            skipped_names: Vec::new(),
            time_keys,
            needs_whole_lines: true,
            first_record_wins: false,
        };
        // Whatever the scan lets through must cast and print.
        let print = |entry: Entry<'_>| match entry {
            Entry::Record(record) => Ok(Record::cast(record.text).unwrap().write(&mut Vec::new())?),
            Entry::Trace(_) => Ok(()),
        };
        let _ = scan(&mut Input::new("f", text), &request, &mut Warnings::default(), drop, print);
    }
});
