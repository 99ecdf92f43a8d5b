//! dfatool's casts, and records written back.

use extend_log::model::record::{Record, Value};
use proptest::prelude::*;
use shared::io::logfile::RecordText;

use crate::support::seeded;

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
    #![proptest_config(seeded(256))]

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
}
