//! Naming an input that is no text, so that the message gives the cause and not "no rows found".

/// How much of an input's start is looked at.
pub const HEAD_BYTES: usize = 512;

/// Magic numbers, each with the format's name and the command that unpacks it.
const COMPRESSED: [(&[u8], &str, &str); 6] = [
    (b"\x1f\x8b", "gzip", "gzip -dc"),
    (b"\x28\xb5\x2f\xfd", "zstd", "zstd -dc"),
    (b"\xfd7zXZ", "xz", "xz -dc"),
    (b"BZh", "bzip2", "bzip2 -dc"),
    (b"\x04\x22\x4d\x18", "lz4", "lz4 -dc"),
    (b"PK\x03\x04", "zip", "unzip -p"),
];
const TAR_MAGIC_AT: usize = 257;
/// In random bytes, one in ten is a control character that text has no use for.
const TEXT_BYTES_PER_CONTROL: usize = 16;

/// If a file that starts with `head` is compressed: the format's name, and the command that unpacks it.
pub fn compression(head: &[u8]) -> Option<(&'static str, &'static str)> {
    COMPRESSED
        .into_iter()
        .find(|(magic, ..)| head.starts_with(magic))
        .map(|(_, name, command)| (name, command))
}

/// What is wrong with an input that starts with `head`, and what to do about it.
pub fn describe(head: &[u8]) -> Option<String> {
    if let Some((name, command)) = compression(head) {
        let remedy = if name == "xz" { "name a file that ends in .xz, or " } else { "" };
        return Some(format!(
            "{name}-compressed data, not text; {remedy}unpack it first, as with `{command} FILE`"
        ));
    }
    let description = if head.starts_with(b"PERFILE2") {
        "perf's binary recording, not text; turn it into text with perf first"
    } else if head.starts_with(b"\x96\xd5") {
        "sysstat's binary data file, not text; print it first, as with `sar -f FILE -u ALL -P ALL`"
    } else if head.get(TAR_MAGIC_AT..).is_some_and(|rest| rest.starts_with(b"ustar")) && head.contains(&0) {
        "a tar archive, not text; unpack it first"
    } else if is_binary(head) {
        "binary data, not text; unpack it if it is compressed, and give UTF-16 a byte order mark"
    } else {
        return None;
    };
    Some(description.to_owned())
}

/// A log may hold a stray control character, or the run of NULs that a crash leaves, and still be text.
fn is_binary(head: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, 0..=6 | 0x0e..=0x1a | 0x1c..=0x1f);
    // Unlike `any`, a fold without branches is vectorised.
    if !head.iter().fold(false, |has_one, byte| has_one | is_control(byte)) {
        return false;
    }
    let runs = head.chunk_by(|&a, &b| a == 0 && b == 0);
    let controls = runs.filter(|run| is_control(&run[0])).count();
    head.iter().take(3).any(|&byte| byte == 0) || controls * TEXT_BYTES_PER_CONTROL > head.len().max(64)
}
