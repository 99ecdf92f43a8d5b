//! Has perf turn a recording into text, so that no filter comes between the two.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use shared::base::Warnings;
use shared::io::input::Input;

use super::kind::Kind;
use super::{Detail, Request, timing};
use crate::model::Measured;

/// Spelt backwards when recorded on a big-endian machine.
const MAGIC: [&[u8]; 3] = [b"PERFILE2", b"2ELIFREP", b"PERFFILE"];
const QUOTED_BYTES: u64 = 200;
/// What perf says of a cut recording of `perf record -o -`, and then it exits 0.
const CUT_STREAM: &str = "unexpected end of event stream";

const REPORT: &str = "report --stdio --force --show-nr-samples --show-total-period --no-children --no-group \
                      --call-graph none --sort comm,dso,sym --input";
/// Looking for inlined functions takes addr2line, and many times as long.
/// `misc` tells a sample in the kernel, whose stack may hold only user space.
const SCRIPT: &str = "script --force --header --show-lost-events --no-inline --fields comm,tid,misc,period,event,ip,sym,dso --input";

pub enum Source {
    Binary(PerfData),
    Text(Input<'static>),
}

pub struct PerfData {
    pub name: String,
    path: PathBuf,
    /// Of what came through a pipe, since perf must seek. It has no name, so no signal can leave it behind.
    copy: Option<File>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if path == Path::new("-") {
            return Self::of_stream("standard input".to_owned(), io::stdin());
        }
        let is_pipe = fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir());
        if is_pipe && !name.ends_with(".xz") {
            return Self::of_stream(name.clone(), File::open(path).context(name)?);
        }
        // `perf record --threads` writes a folder.
        let file = if path.is_dir() { path.join("data") } else { path.to_owned() };
        if !is_pipe && File::open(file).and_then(|mut file| head(&mut file)).is_ok_and(|head| is_magic(&head))
        {
            return Ok(Self::Binary(PerfData { name, path: path.to_owned(), copy: None }));
        }
        Ok(Self::Text(Input::open(path)?))
    }

    fn of_stream(name: String, mut stream: impl Read + 'static) -> Result<Self> {
        let head = head(&mut stream).context(name.clone())?;
        let (is_binary, mut whole) = (is_magic(&head), Cursor::new(head).chain(stream));
        if !is_binary {
            return Ok(Self::Text(Input::new(&name, whole)));
        }
        let copy = tempfile::tempfile().and_then(|mut copy| io::copy(&mut whole, &mut copy).map(|_| copy));
        let copy = copy.with_context(|| format!("{name}: copying the recording to a temporary file"))?;
        Ok(Self::Binary(PerfData { name, path: "/dev/stdin".into(), copy: Some(copy) }))
    }
}

fn head(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(MAGIC[0].len() as u64).read_to_end(&mut head)?;
    Ok(head)
}

fn is_magic(head: &[u8]) -> bool {
    MAGIC.contains(&head)
}

impl PerfData {
    /// Unwinding stacks is slow, so they are asked for only if the request needs them.
    pub fn read(&self, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
        let name = &self.name;
        let (arguments, kind) =
            if request.detail >= Detail::Children { (SCRIPT, Kind::Script) } else { (REPORT, Kind::Report) };
        let mut complaints = tempfile::tempfile().context("a temporary file for perf's messages")?;
        let copy = self.copy.as_ref().map(File::try_clone).transpose()?;
        let mut perf = Command::new("perf")
            .args(build_id_cache().into_iter().flat_map(|folder| ["--buildid-dir".into(), folder]))
            .args(arguments.split(' '))
            .arg(&self.path)
            .env("LC_ALL", "C")
            // A user's settings can hide rows (report.percent-limit) or change the layout.
            .env("PERF_CONFIG", "/dev/null")
            .stdin(copy.map_or_else(Stdio::null, Stdio::from))
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone()?)
            .spawn()
            .with_context(|| {
                format!(
                    "{name}: reading a recording needs perf (Debian: linux-perf), which cannot be started"
                )
            })?;
        let result =
            kind.read(Input::new(name, perf.stdout.take().context("perf's output")?), request, warnings);
        let status = perf.wait()?;

        // perf reports a recording without samples on standard error, and exits 0.
        match (result, status.success()) {
            (Ok(mut measured), true) => {
                if quoted(&complaints)?.contains(CUT_STREAM) {
                    warnings.add(
                        "cut files",
                        format_args!("{name}: the recording ends within a sample; was it cut?"),
                    );
                }
                complaints.rewind()?;
                // perf tells of lost samples here as it does after recording. As a rule it says nothing.
                let said =
                    timing::read(Input::new(name, complaints), &mut Warnings::default()).unwrap_or_default();
                measured.sampling.loss = measured.sampling.loss.max(said.loss);
                Ok(measured)
            }
            (result, has_succeeded) => match (result, quoted(&complaints)?) {
                (Err(error), text) if text.is_empty() => Err(error),
                (Err(error), text) if has_succeeded => bail!("{error:#}; perf said: {text}"),
                (_, text) => bail!("{name}: perf failed to read it ({status}): {text}"),
            },
        }
    }
}

/// The user's `buildid.dir`, where perf keeps the programs that were recorded. It is the one setting we heed.
fn build_id_cache() -> Option<OsString> {
    let setting = Command::new("perf").args(["config", "buildid.dir"]).output().ok()?.stdout;
    Some(OsString::from_vec(setting.strip_prefix(b"buildid.dir=")?.trim_ascii_end().to_vec()))
}

/// The start of what perf wrote to its standard error, on one line.
pub fn quoted(mut complaints: &File) -> Result<String> {
    let mut text = Vec::new();
    complaints.rewind()?;
    complaints.take(QUOTED_BYTES).read_to_end(&mut text)?;
    Ok(String::from_utf8_lossy(&text).split_whitespace().collect::<Vec<_>>().join(" "))
}
