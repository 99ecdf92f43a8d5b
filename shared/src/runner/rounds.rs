//! Round after round, until there are enough.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use indicatif::ProgressBar;

use super::batch::Launcher;
use super::plan::MAX_RUNS;
use super::stopping::{Goal, Tally};
use super::{Measured, Meter, Plan, Repeat, Run, Side, kernel, signals};

/// How often a round is tried whose runs keep waiting for standard input.
const MAX_ATTEMPTS: usize = 3;
const REDRAW_EVERY: Duration = Duration::from_millis(100);

struct Rounds<'a, M: Meter> {
    plan: &'a Plan,
    launcher: Launcher<'a>,
    meter: &'a mut M,
    measured: Measured<M::Data>,
    progress: ProgressBar,
}

impl Plan {
    /// An error means that nothing was measured. Call [`Plan::check`] first.
    pub fn measure<M: Meter>(&self, meter: &mut M, goal: &Goal) -> Result<Measured<M::Data>> {
        let is_quiet = self.is_single_run() || self.shows_output;
        let mut rounds = Rounds {
            plan: self,
            launcher: Launcher::new(self, meter.reads_output())?,
            meter,
            measured: Measured { runs: Vec::new(), failure: None, has_given_up: false, max_rss_floor_kib: 0 },
            progress: if is_quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() },
        };
        kernel::reset_own_peak();
        let failure = rounds.all(goal).err();
        rounds.progress.finish_and_clear();
        match failure {
            Some(failure) if rounds.measured.runs.is_empty() => Err(failure),
            failure => Ok(Measured { failure, max_rss_floor_kib: kernel::own_peak_kib(), ..rounds.measured }),
        }
    }
}

impl<M: Meter> Rounds<'_, M> {
    fn all(&mut self, goal: &Goal) -> Result<()> {
        let (plan, started) = (self.plan, Instant::now());
        for round in 1..=plan.warmup {
            self.progress.set_message(format!("warm-up {round} of {}", plan.warmup));
            self.round(0, plan.together)?;
        }
        let is_watched = plan.repeat == Repeat::Auto || !self.progress.is_hidden();
        let mut tally = Tally::new(goal, plan.configurations.len(), plan.together);
        let mut drawn: Option<Instant> = None;
        for round in 1.. {
            if !self.progress.is_hidden() && drawn.is_none_or(|drawn| drawn.elapsed() > REDRAW_EVERY) {
                self.draw(&tally, started.elapsed());
                drawn = Some(Instant::now());
            }
            let is_spent = plan.repeat == Repeat::Auto
                && (started.elapsed() >= plan.budget || self.measured.runs.len() >= MAX_RUNS);
            let Some(is_together) = tally.next_round(plan.repeat, is_spent) else {
                self.measured.has_given_up = is_spent;
                break;
            };
            let runs = self.round(round, is_together)?;
            for run in runs.iter().filter(|_| is_watched) {
                tally.add(run.configuration, run.side, round, &self.meter.values(run)?);
            }
            tally.end_round(is_together);
            self.measured.runs.extend(runs);
            if plan.repeat == Repeat::Auto && tally.look() && self.meter.has_enough(&self.measured.runs)? {
                break;
            }
        }
        Ok(())
    }

    fn draw(&self, tally: &Tally<'_>, spent: Duration) {
        let (round, seconds) = (tally.rounds() + 1, spent.as_secs());
        let place = match self.plan.repeat {
            Repeat::Rounds(all) => format!("round {} of {all}", round.min(all)),
            Repeat::Auto => format!("round {round}, {seconds} of {} s", self.plan.budget.as_secs_f64()),
        };
        self.progress
            .set_message(tally.estimate().map_or(place.clone(), |estimate| format!("{place}: {estimate}")));
    }

    /// A run that waited for the other end of a pipe has measured that program, so its round is made again.
    fn round(&mut self, round: u32, is_together: bool) -> Result<Vec<Run<M::Data>>> {
        for _ in 0..MAX_ATTEMPTS {
            self.meter.before_round()?;
            let (runs, has_waited) = self.attempt(round, is_together)?;
            self.meter.after_round(if round == 0 || has_waited { &[] } else { &runs })?;
            if round == 0 || !has_waited {
                return Ok(runs);
            }
        }
        bail!("standard input is a pipe that keeps the runs waiting; give a file, as with < FILE")
    }

    fn attempt(&mut self, round: u32, is_together: bool) -> Result<(Vec<Run<M::Data>>, bool)> {
        let plan = self.plan;
        self.launcher.begin_round()?;
        let mut order: Vec<usize> = (0..plan.configurations.len()).collect();
        fastrand::shuffle(&mut order);
        let (mut runs, mut has_waited) = (Vec::new(), false);
        for position in order {
            let configuration = &plan.configurations[position];
            let sides = &mut [Side::New, Side::Baseline][..1 + usize::from(configuration.against.is_some())];
            fastrand::shuffle(sides);
            for sides in sides.chunks(if is_together { 2 } else { 1 }) {
                signals::check()?;
                configuration.prepare.iter().try_for_each(|command| self.launcher.prepare(command))?;
                let batch = self.launcher.run((position, round), sides, self.meter)?;
                runs.extend(batch.runs);
                has_waited |= batch.has_waited;
                if let Some(failure) = batch.failure {
                    // A run that was cut short is no repeat of others, but it is better than nothing.
                    if plan.is_single_run() {
                        self.measured.runs = runs;
                    }
                    return Err(failure);
                }
            }
        }
        runs.sort_by_key(|run| (run.configuration, run.side == Side::Baseline));
        Ok((runs, has_waited))
    }
}
