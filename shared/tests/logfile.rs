//! The dfatool logfile.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shared::io::logfile::{Record, RecordText, Value, pairs};

fn text(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8(out).unwrap()
}

fn record(line: &[u8]) -> Record {
    Record::cast(RecordText::find(line).unwrap().unwrap()).unwrap()
}

#[test]
fn values_are_cast_as_in_dfatool() {
    let cases = [
        ("", "None", "None"),
        ("010", "10", "10.0"),
        ("1_000", "1000", "1000.0"),
        ("+5", "5", "5.0"),
        ("-0", "0", "-0.0"),
        ("1e3", "1e3", "1000.0"),
        (".5", ".5", "0.5"),
        ("١٢", "12", "12.0"),
        ("Infinity", "Infinity", "inf"),
        ("-nan", "-nan", "nan"),
        ("99999999999999999999999", "99999999999999999999999", "1e+23"),
        ("0x10", "0x10", "0x10"),
        ("1__0", "1__0", "1__0"),
        ("1,5", "1,5", "1,5"),
    ];
    for (typed, param, attribute) in cases {
        assert_eq!(Value::param(typed.as_bytes()).spelling(), param.as_bytes(), "{typed}");
        assert_eq!(Value::attribute(typed.as_bytes()).spelling(), attribute.as_bytes(), "{typed}");
    }
}

#[test]
fn a_record_is_sorted_and_its_last_key_wins() {
    let record = record("noise [::]\tname  |b=1\u{a0}Z=2\u{1c}b=3|".as_bytes());
    assert_eq!(text(|out| record.write(out).unwrap()), "[::] \tname | Z=2 b=3 | \n");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_log_written_and_read_back_is_the_same(
        name in "[a-zé:\\[][a-z ]{0,8}[a-z]",
        params in prop::collection::btree_map("[a-zA-Z_λ]{0,6}", prop_oneof![
            any::<i128>().prop_map(|number| Value::Integer(number.to_string())),
            "[g-m][a-z0-9./,é]{3,8}x".prop_map(|text| Value::Text(text.into())),
        ], 0..6),
        attributes in prop::collection::btree_map("[a-z_]{1,9}", any::<f64>().prop_map(Value::Float), 0..6),
    ) {
        let with_bytes = |(key, value): (String, Value)| (key.into_bytes(), value);
        let (params, attributes) = (params.into_iter().map(with_bytes).collect(), attributes.into_iter().map(with_bytes).collect());
        let written = Record { name: name.into(), params, attributes };
        prop_assert_eq!(record(text(|out| written.write(out).unwrap()).as_bytes()), written);
    }

    #[test]
    fn a_list_splits_where_python_splits_it(list in "[a=<> \t\u{1f}\u{85}\u{2003}é!]{0,40}") {
        let words = list.split(|c: char| c.is_whitespace() || c == '\u{1f}').filter(|word| !word.is_empty());
        let expected = words.map(|word| word.split_once('=').filter(|(_, value)| !value.contains('=')));
        let expected: Vec<_> = expected.map(|pair| pair.map(|(key, value)| (key.as_bytes(), value.as_bytes()))).collect();
        prop_assert_eq!(pairs(list.as_bytes()).map(Result::ok).collect::<Vec<_>>(), expected);
    }
}
