//! The dfatool logfile.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shared::io::logfile::{RecordText, pairs, write_record};

#[test]
fn a_record_is_found_amid_other_text_and_written_in_dfatools_layout() {
    let record = RecordText::find(b"[1] noise [::]  a b |n=1   m=|t=2").unwrap().unwrap();
    let [params, attributes] = [record.params, record.attributes].map(|list| {
        pairs(list).map(Result::unwrap).map(|(key, value)| (key.to_vec(), value)).collect::<BTreeMap<_, _>>()
    });
    let mut line = Vec::new();
    write_record(&mut line, record.name, [&params, &attributes], |value, out| out.extend(*value)).unwrap();
    assert_eq!(line, b"[::] a b | m= n=1 | t=2\n");
    assert!(RecordText::find(b"[:] a | |").unwrap().is_none() && RecordText::find(b"[::] a | n=1").is_err());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_list_splits_where_python_splits_it(list in "[a=<> \t\u{1f}\u{85}\u{2003}é!]{0,40}") {
        let words = list.split(|c: char| c.is_whitespace() || c == '\u{1f}').filter(|word| !word.is_empty());
        let expected = words.map(|word| word.split_once('=').filter(|(_, value)| !value.contains('=')));
        let expected: Vec<_> = expected.map(|pair| pair.map(|(key, value)| (key.as_bytes(), value.as_bytes()))).collect();
        prop_assert_eq!(pairs(list.as_bytes()).map(Result::ok).collect::<Vec<_>>(), expected);
    }
}
