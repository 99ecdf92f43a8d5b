//! One run, or one pair that starts together, from its start to the end of its last process.

use std::collections::HashMap;
use std::ffi::{CStr, CString, OsString};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow};
use nix::errno::Errno;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawnp};
use nix::sys::signal::Signal;
use rustix::process::Pid;

use super::family::Family;
use super::signals::{self, Listener};
use super::stdin::{Feed, Stdin};
use super::{Command, Meter, Plan, Printed, Run, Side, Usage, kernel};

/// Its length moves the stack, whose alignment alone can make a program some percent faster or slower.
const PADDING: &str = "BENCHPOST_PADDING";
const MAX_PADDING_BYTES: usize = 4096;
/// The scheduler alternates a pair only at its clock's ticks, often 4 ms apart. Each time that we wake on the
/// same CPU it chooses again, and the finer turns take a third off the spread of the pair's ratio.
const NUDGE_EVERY: Duration = Duration::from_micros(700);

/// What all runs share.
pub struct Launcher<'a> {
    plan: &'a Plan,
    listener: Listener,
    stdin: Stdin,
    /// One for each run of a pair.
    printed: [Printed; 2],
    environment: Vec<CString>,
    padding: Option<CString>,
    /// The PATH is searched once, and not within every run's time.
    programs: HashMap<OsString, CString>,
}

pub struct Batch<Data> {
    pub runs: Vec<Run<Data>>,
    pub failure: Option<Error>,
    /// Whether a run may have waited for our standard input.
    pub has_waited: bool,
}

/// All that starting a process takes, made ready beforehand.
struct Start<'a> {
    command: &'a Command,
    program: &'a CStr,
    words: Vec<CString>,
    environment: Vec<&'a CStr>,
    streams: [RawFd; 3],
    /// That of a pair.
    cpu: Option<usize>,
}

impl<'a> Launcher<'a> {
    pub fn new(plan: &'a Plan, reads_output: bool) -> Result<Self> {
        kernel::adopt_orphans().context("measuring a command needs Linux")?;
        let is_single = plan.is_single_run();
        let printed = || Printed::new(reads_output, is_single || plan.shows_output, plan.reserves_stdout);
        let environment = std::env::vars_os().filter(|(name, _)| name != PADDING);
        let environment =
            environment.map(|(name, value)| CString::new([name.as_bytes(), value.as_bytes()].join(&b'=')));
        Ok(Self {
            plan,
            listener: Listener::new()?,
            stdin: if is_single { Stdin::Inherited } else { Stdin::for_several_runs()? },
            printed: [printed()?, printed()?],
            environment: environment.collect::<Result<_, _>>()?,
            padding: None,
            programs: HashMap::new(),
        })
    }

    pub fn begin_round(&mut self) -> Result<()> {
        let padding = format!("{PADDING}={}", "x".repeat(fastrand::usize(..MAX_PADDING_BYTES)));
        self.padding = Some(CString::new(padding)?).filter(|_| !self.plan.is_single_run());
        Ok(())
    }

    pub fn prepare(&mut self, command: &Command) -> Result<()> {
        self.look_up(command)?;
        let mut feeds = [Stdin::Empty.feed()?];
        let mut family = Family::new(&self.listener)?;
        let (pid, started) = self.start(command, &feeds[0], &self.printed[0], None)?.spawn()?;
        family.add(pid, started);
        let name = format!("--prepare {command}");
        wait(&mut family, &self.listener, &mut Stdin::Empty, &mut feeds).context(name.clone())?;
        let failure = failure(&name, family.members[0].status, false, &self.printed[0]);
        self.printed[0].clear()?;
        signals::check().and(failure.map_or(Ok(()), Err))
    }

    /// Two `sides` start together.
    pub fn run<M: Meter>(
        &mut self,
        (configuration, round): (usize, u32),
        sides: &[Side],
        meter: &mut M,
    ) -> Result<Batch<M::Data>> {
        let (plan, is_together, usage) = (self.plan, sides.len() > 1, Usage::default());
        let blank = |&side| Run { configuration, side, round, is_together, pid: 0, usage, data: () };
        let blanks: Vec<Run<()>> = sides.iter().map(blank).collect();
        blanks.iter().try_for_each(|run| self.look_up(plan.command_of(run)))?;
        let mut feeds = sides.iter().map(|_| self.stdin.feed()).collect::<Result<Vec<_>>>()?;
        self.stdin.pump(&mut feeds)?;

        // The scheduler has put us where there is room.
        let cpu = is_together.then(kernel::current_cpu);
        let start =
            |slot: usize| self.start(plan.command_of(&blanks[slot]), &feeds[slot], &self.printed[slot], cpu);
        let starts = (0..sides.len()).map(start).collect::<Result<Vec<_>>>()?;
        let mut family = match meter.attaches() {
            true => {
                spawn_from_threads(&self.listener, &starts, |slot, thread| meter.attach(sides[slot], thread))
            }
            false => spawn_all(&self.listener, &starts),
        }?;
        placed(cpu, || wait(&mut family, &self.listener, &mut self.stdin, &mut feeds))
            .with_context(|| plan.name_of(&blanks[0]))?;

        let mut batch = Batch { runs: Vec::new(), failure: signals::check().err(), has_waited: false };
        for (slot, member) in family.members.iter().enumerate() {
            let run = Run { pid: member.pid.as_raw_pid(), usage: member.usage, ..blanks[slot] };
            let printed = &mut self.printed[slot];
            if batch.failure.is_none() && !member.status.is_some_and(|status| status.success()) {
                batch.failure = failure(&plan.name_of(&run), member.status, plan.ignores_failure, printed);
            }
            match meter.read(&run, printed) {
                Ok(data) => batch.runs.push(run.with(data)),
                Err(error) => return Err(batch.failure.unwrap_or(error)),
            }
            printed.clear()?;
            batch.has_waited |= feeds[slot].came_late()?;
        }
        Ok(batch)
    }

    fn look_up(&mut self, command: &Command) -> Result<()> {
        if !self.programs.contains_key(command.program()) {
            let file = command.program_file().ok_or_else(|| command.not_found())?;
            self.programs.insert(command.program().to_owned(), CString::new(file.as_os_str().as_bytes())?);
        }
        Ok(())
    }

    fn start<'s>(
        &'s self,
        command: &'s Command,
        feed: &Feed,
        printed: &Printed,
        cpu: Option<usize>,
    ) -> Result<Start<'s>> {
        let [stdout, stderr] = printed.descriptors();
        Ok(Start {
            command,
            program: &self.programs[command.program()],
            words: command
                .words()
                .iter()
                .map(|word| CString::new(word.as_bytes()))
                .collect::<Result<_, _>>()?,
            environment: self.environment.iter().chain(&self.padding).map(CString::as_c_str).collect(),
            streams: [feed.reader.as_ref().map_or(0, AsRawFd::as_raw_fd), stdout, stderr],
            cpu,
        })
    }
}

impl Start<'_> {
    fn spawn(&self) -> Result<(Pid, Instant)> {
        let (mut actions, mut attributes) = (PosixSpawnFileActions::init()?, PosixSpawnAttr::init()?);
        for (stream, place) in self.streams.into_iter().zip(0..).filter(|(stream, place)| stream != place) {
            actions.add_dup2(stream, place)?;
        }
        // Rust ignores SIGPIPE, which a child would inherit.
        attributes.set_sigdefault(&Signal::SIGPIPE.into())?;
        let mut flags = PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF;
        // Any other run stays in our process group, where it can use the terminal, as sudo does.
        flags.set(PosixSpawnFlags::POSIX_SPAWN_SETPGROUP, self.cpu.is_some());
        attributes.set_flags(flags)?;

        let (started, name) = (Instant::now(), self.command.program().display());
        match posix_spawnp(self.program, &actions, &attributes, &self.words, &self.environment) {
            Ok(pid) => Ok((Pid::from_raw(pid.as_raw()).context("a process without an id")?, started)),
            Err(Errno::ENOEXEC) => {
                Err(anyhow!("cannot run {name}: it is no program; a script needs a #! line"))
            }
            Err(error) => Err(anyhow!("cannot run {name}: {}", error.desc())),
        }
    }
}

/// Does `work` on a pair's CPU, if there is one.
fn placed<T>(cpu: Option<usize>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    match cpu {
        Some(cpu) => kernel::on_cpu(cpu, work).context("cannot hold the pair to one CPU")?,
        None => work(),
    }
}

fn spawn_all<'a>(listener: &'a Listener, starts: &[Start<'_>]) -> Result<Family<'a>> {
    let mut family = Family::new(listener)?;
    let mut spawn = |start: &Start<'_>| start.spawn().map(|(pid, started)| family.add(pid, started));
    placed(starts[0].cpu, || starts.iter().try_for_each(&mut spawn))?;
    Ok(family)
}

/// Each thread sleeps until `attach` has been told of all, and then starts its process.
fn spawn_from_threads<'a>(
    listener: &'a Listener,
    starts: &[Start<'_>],
    mut attach: impl FnMut(usize, i32) -> Result<()>,
) -> Result<Family<'a>> {
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for (slot, start) in starts.iter().enumerate() {
            let ((tell_id, id), (go, told_to_go)) = (channel(), channel());
            let work = move || {
                placed(start.cpu, || {
                    tell_id.send(kernel::thread_id())?;
                    told_to_go.recv()?;
                    start.spawn()
                })
            };
            threads.push((
                go,
                thread::Builder::new().spawn_scoped(scope, work).context("cannot start a thread")?,
            ));
            attach(slot, id.recv().context("cannot hold the pair to one CPU")?)?;
        }
        let mut family = Family::new(listener)?;
        threads.iter().try_for_each(|(go, _)| go.send(()))?;
        // What one thread has started must join the family, even if the other fails.
        let joined = threads.into_iter().map(|(_, thread)| {
            let (pid, started) = thread.join().map_err(|_| anyhow!("a thread has panicked"))??;
            family.add(pid, started);
            Ok(())
        });
        joined.collect::<Vec<Result<()>>>().into_iter().collect::<Result<()>>()?;
        Ok(family)
    })
}

/// Returns when every process has ended, by itself or after a signal to us.
fn wait(family: &mut Family<'_>, listener: &Listener, stdin: &mut Stdin, feeds: &mut [Feed]) -> Result<()> {
    while !family.has_ended() {
        if signals::received().is_some() {
            family.end();
            break;
        }
        stdin.pump(feeds)?;
        let (awaited, limit) = stdin.awaited(feeds);
        let nudge = (family.members.len() > 1).then_some(NUDGE_EVERY);
        if listener.wait(&awaited, [limit, nudge, family.patience()?].into_iter().flatten().min())? {
            family.collect()?;
        }
    }
    Ok(())
}

fn failure(
    name: &str,
    status: Option<ExitStatus>,
    accepts_any_status: bool,
    printed: &Printed,
) -> Option<Error> {
    let how = match (status?.code(), status?.signal()) {
        (Some(code), _) if code == 0 || accepts_any_status => return None,
        (Some(code), _) => format!("exited with status {code}"),
        (None, signal) => format!("died of signal {}", signal.unwrap_or_default()),
    };
    let said = printed.end_of_errors().map(|end| format!(", after saying: {end}")).unwrap_or_default();
    Some(anyhow!("{name} {how}{said}"))
}
