//! The steps that take several bytes at a time, against their plain definitions.

use shared::base::scan::same;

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
