//! `--jobs`: a shell line for each command.
//!
//! `cd DIR && ( export OMP_NUM_THREADS=4; DIR/mcf_s_base.x inp.in ) < /dev/null > DIR/inp.out 2>> DIR/inp.err`

mod template;

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use shared::base::Warnings;

pub use self::template::Template;
use self::template::{Placeholder, quoted};
use crate::model::command::{Command, Row};

pub fn lines(rows: &[Row], template: &Template, warnings: &mut Warnings) -> Result<Vec<u8>> {
    if !template.has_placeholders() {
        let message = "the template has no placeholder, so its jobs run no workload; add {command}";
        warnings.add("templates without a command", message);
    }
    let mut lines = Vec::new();
    for Row { workload, dir, commands, .. } in rows {
        let (Some(dir), name) = (dir, &workload.name) else { continue };
        let jobs =
            commands.iter().zip(1..).map(|(command, number)| line(template, dir, command, name, number));
        match jobs.collect::<Result<Vec<_>>>() {
            Ok(jobs) => lines.extend(jobs.concat()),
            Err(error) => warnings.add("workloads left out", format_args!("{name} is left out: {error:#}")),
        }
    }
    if lines.is_empty() {
        bail!("no workload's commands can be made into jobs");
    }
    Ok(lines)
}

fn line(template: &Template, dir: &Path, command: &Command, name: &str, number: usize) -> Result<Vec<u8>> {
    let args = || command.args.as_ref().map_err(|reason| anyhow!("its arguments are not known: {reason}"));
    let is_split = |arg: &Vec<u8>| arg.is_empty() || arg.iter().any(u8::is_ascii_whitespace);
    let job = template.fill(|placeholder| {
        Ok(match placeholder {
            Placeholder::Command => {
                let words = [bytes(&command.exe)].into_iter().chain(args()?.iter().map(Vec::as_slice));
                words.map(quoted).collect::<Result<Vec<_>>>()?.join(&b' ')
            }
            Placeholder::Exe => bytes(&command.exe).to_vec(),
            Placeholder::Args if args()?.iter().any(is_split) => {
                bail!("an argument is empty or holds a space, which {{args}} cannot show; use {{command}}")
            }
            Placeholder::Args => args()?.join(&b' '),
            Placeholder::Name => name.into(),
            Placeholder::Number => number.to_string().into(),
        })
    })?;
    // The subshell keeps the variables from later lines, and gives all of the template the same streams.
    let mut line = [b"cd ", &quoted(bytes(dir))?[..], b" && ( "].concat();
    for (variable, value) in &command.env {
        line.extend([&b"export "[..], variable.as_bytes(), b"=", &quoted(value)?, b"; "].concat());
    }
    line.extend([&job[..], b" )", &redirections(command)?, b"\n"].concat());
    Ok(line)
}

/// As specinvoke sets the streams up.
fn redirections(command: &Command) -> Result<Vec<u8>> {
    // A program that read the shell's own input would swallow the lines after its own.
    let stdin = command.stdin.as_deref().unwrap_or(Path::new("/dev/null"));
    let shares_file = command.stderr.is_some() && command.stderr == command.stdout;
    let stderr = command.stderr.as_deref().filter(|_| !shares_file);
    let mut text = Vec::new();
    for (operator, file) in [(" < ", Some(stdin)), (" > ", command.stdout.as_deref()), (" 2>> ", stderr)] {
        if let Some(file) = file {
            text.extend([operator.as_bytes(), &quoted(bytes(file))?].concat());
        }
    }
    if shares_file {
        text.extend(b" 2>&1");
    }
    Ok(text)
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}
