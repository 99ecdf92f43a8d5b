//! Lines and compression.

use std::io::Read;

use anyhow::Result;
use shared::io::input::{Ending, Input, MAX_LINE_BYTES};

fn lines(mut input: Input<'_>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    while let Some(line) = input.next_line()? {
        lines.push(format!("{}={}", line.at.line, String::from_utf8_lossy(line.text)));
    }
    Ok(lines)
}

#[test]
fn line_endings_are_found_wherever_a_read_stops() {
    let text = b"one\r\ntwo\rthree\n\r\nfive";
    for at in 0..text.len() {
        let input = Input::new("f", text[..at].chain(&text[at..]));
        assert_eq!(lines(input).unwrap(), ["1=one", "2=two", "3=three", "4=", "5=five"]);
    }
}

#[test]
fn the_line_limit_is_exact() {
    let read = |length| {
        lines(Input::new("f", b"a\n".chain(std::io::repeat(b'x').take(length as u64)).chain(&b"\n"[..])))
    };
    assert_eq!(read(MAX_LINE_BYTES).unwrap().len(), 2);
    assert!(read(MAX_LINE_BYTES + 1).unwrap_err().to_string().starts_with("f:2: "));
}

#[test]
fn xz_may_be_joined_but_not_cut_damaged_or_greedy() {
    use xz2::read::XzEncoder;
    use xz2::stream::{LzmaOptions, Stream};
    let bytes = |mut encoder: XzEncoder<&[u8]>| {
        let mut packed = Vec::new();
        encoder.read_to_end(&mut packed).unwrap();
        packed
    };
    let read = |packed: &[u8]| {
        let file = tempfile::Builder::new().suffix(".xz").tempfile().unwrap();
        std::fs::write(&file, packed).unwrap();
        lines(Input::open(file.path())?)
    };
    // Large enough to be read ahead on a thread.
    let text: String =
        (0..40_000u64).map(|n| format!("{}\n", n.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
    let packed = bytes(XzEncoder::new(text.as_bytes(), 0));
    let twice = text.repeat(2);
    assert_eq!(read(&packed.repeat(2)).unwrap(), lines(Input::new("f", twice.as_bytes())).unwrap());
    for kept in [20, packed.len() - 1] {
        assert!(format!("{:#}", read(&packed[..kept]).unwrap_err()).contains("cut short"));
    }

    // The one block's CRC64 stands before the index, whose size is in the stream's footer.
    let index_bytes = (usize::from(packed[packed.len() - 8]) + 1) * 4;
    let mut wrong_checksum = packed.clone();
    wrong_checksum[packed.len() - 12 - index_bytes - 1] ^= 1;
    assert!(format!("{:#}", read(&wrong_checksum).unwrap_err()).contains("damaged"));

    let legacy = Stream::new_lzma_encoder(&LzmaOptions::new_preset(0).unwrap()).unwrap();
    let mut packed = bytes(XzEncoder::new_stream(b"a\n", legacy));
    assert_eq!(read(&packed).unwrap(), ["1=a"]);
    packed[1..5].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert!(format!("{:#}", read(&packed).unwrap_err()).contains("limit of 96 MiB"));
}

#[test]
fn a_last_line_without_its_newline_is_told_apart() {
    let mut input = Input::new("f", &b"whole\r\ncu"[..]);
    let endings: Vec<_> = std::iter::from_fn(|| Some(input.next_line_and_ending().unwrap()?.1)).collect();
    assert_eq!(endings, [Ending::Newline, Ending::EndOfInput]);
}

#[test]
fn binary_data_is_named_but_a_stray_nul_is_still_text() {
    let noise: Vec<u8> = (9..600u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let tar = [&b"run.txt"[..], &[0; 250], b"ustar\0"].concat();
    let starts: [(&[u8], &str); 7] = [
        (b"\x1f\x8b\x08\x08", "gzip -dc"),
        (b"\x28\xb5\x2f\xfd\x24", "zstd -dc"),
        (b"\xfd7zXZ\0", "ends in .xz"),
        (b"BZh11AY&SY", "bzip2 -dc"),
        (b"a\0b\0", "byte order mark"),
        (&tar, "tar archive"),
        (&noise, "binary data"),
    ];
    for (start, remedy) in starts {
        let error = lines(Input::new("f", start)).unwrap_err().to_string();
        assert!(error.contains(remedy), "{error}");
    }
    let crashed = [&b"\x1b[1mrun\x1b[0m\n"[..], &[0; 300], b"\nnext\n"].concat();
    assert_eq!(lines(Input::new("f", &crashed[..])).unwrap().len(), 3);
}

#[test]
fn colour_codes_are_dropped() {
    let plain = shared::base::text::without_colour(b"\x1b[1;31m12\x1b(B\x1b[m%\x1b[K \x1bx");
    assert_eq!(&*plain, b"12% \x1bx");
}
