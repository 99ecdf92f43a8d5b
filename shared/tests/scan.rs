//! The steps that take several bytes at a time, against their plain definitions.

use shared::base::scan::{leading_integer, same};

#[test]
fn texts_differ_by_any_byte_or_by_length() {
    for length in 0..70 {
        let text = vec![b'a'; length];
        assert!(same(&text, &text.clone()));
        assert!(!same(&text, &vec![b'a'; length + 1]));
        for at in 0..length {
            let mut other = text.clone();
            other[at] = b'b';
            assert!(!same(&text, &other), "byte {at} of {length}");
        }
    }
}

#[test]
fn an_integer_ends_at_any_byte_that_is_no_digit() {
    for digits in ["98765432109876543210", "09090909090909090909", "18446744073709551616"] {
        for length in 1..=digits.len() {
            for end in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
                let rest = [&[end], &b"12345678"[..]].concat();
                let expected = digits[..length].parse().ok().map(|value| (value, &rest[..]));
                assert_eq!(leading_integer(&[&digits.as_bytes()[..length], &rest].concat()), expected);
            }
        }
    }
}
