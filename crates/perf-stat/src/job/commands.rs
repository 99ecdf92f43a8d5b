//! Measuring commands with the runner.

use std::time::Duration;

use anyhow::Result;
use shared::base::{Outcome, UsageError, Warnings};
use shared::experiment::{Gating, Run};
use shared::report::Format;
use shared::runner::{self, Goal, Plan, Side, Usage, signals};

use super::{Request, measured, unfinished};
use crate::compute::analysis::{Analysis, Criteria};
use crate::compute::gated::Gated;
use crate::compute::recording::Recording;
use crate::compute::row::Part;
use crate::live::Perf;
use crate::live::capture::Capture;
use crate::live::meter::{Extras, Meter, describe};
use crate::model::measurement::{MeasuredRun, Measurement, Setup};
use crate::render::Results;

pub(super) struct Job<'a> {
    pub request: &'a Request,
    pub plan: &'a Plan,
    pub perf: &'a Perf,
    pub captures: &'a [Capture],
}

impl Job<'_> {
    pub fn run(&self, baseline: Vec<Run<Recording>>, warnings: &mut Warnings) -> Result<Outcome> {
        let Self { request, plan, perf, captures } = *self;
        self.warn_of_ungated_captures(warnings);
        let mut sketch = self.sketch();
        let goal = self.goal(&mut sketch)?;
        let reading = measured::Reading::new(&sketch, &request.rules)?;
        let evaluate = |run: &MeasuredRun| {
            let samples = reading.recording(run, &mut Warnings::default())?.samples;
            let value = |name: &str| samples.runs(&Part::default(), name).next().map(|one| one.mean());
            Ok(goal.fields.iter().map(|(field, _)| value(&field.name)).collect())
        };
        let measured = plan.measure(&mut Meter::new(plan, perf, captures, &evaluate), &goal);
        signals::release();
        let runner::Measured { runs, failure, has_given_up: gave_up, max_rss_floor_kib } = measured?;
        let failure_text = failure.as_ref().map(|failure| format!("{failure:#}"));
        let mut measurement = Measurement {
            setup: Setup { max_rss_floor_kib, gave_up, failure: failure_text, ..sketch.setup.clone() },
            runs: runs.into_iter().map(|run| describe(plan, captures, &run)).collect(),
        };

        // What the gate cannot judge was measured all the same, and is kept like any unfinished result.
        let criteria = &request.criteria;
        let ungated = Criteria { gate_percent: None, ..criteria.clone() };
        let wanted = if failure.is_some() { &ungated } else { criteria };
        let (analysis, failure) = match self.analyse(&mut measurement, baseline, wanted, warnings) {
            Ok(analysis) => (analysis, failure),
            Err(error) => {
                match self.analyse(&mut measurement, Vec::new(), &ungated, &mut Warnings::default()) {
                    Ok(analysis) => (analysis, failure.or(Some(error))),
                    Err(_) => return Err(failure.unwrap_or(error)),
                }
            }
        };
        let results = Results::held(&request.view, analysis).of(Some(&measurement));
        let Some(failure) = failure else { return super::write(&request.destination, results, warnings) };
        let is_worth_keeping = !plan.is_single_run() || signals::check().is_err();
        Err(unfinished::keep(&request.destination, results, failure, is_worth_keeping, warnings))
    }

    fn warn_of_ungated_captures(&self, warnings: &mut Warnings) {
        let Request { rules, criteria, .. } = self.request;
        if criteria.gate_percent.is_none() || rules.fields.chosen.is_some() {
            return;
        }
        for Capture { name, .. } in self.captures {
            let made = rules.fields.made_from([name.as_str()].into_iter());
            if made.iter().all(|field| criteria.selection.direction(field).is_none()) {
                let message = format_args!(
                    "{name} is not gated; give --higher-is-better {name} or --lower-is-better {name}"
                );
                warnings.add("fields that are not gated", message);
            }
        }
    }

    fn analyse(
        &self,
        measurement: &mut Measurement,
        mut baseline: Vec<Run<Recording>>,
        criteria: &Criteria,
        warnings: &mut Warnings,
    ) -> Result<Analysis> {
        let (rules, mut runs) = (&self.request.rules, Vec::new());
        let reading = measured::Reading::new(measurement, rules)?;
        for run in &mut measurement.runs {
            let recording = reading.recording(run, warnings)?;
            if self.request.destination.format == Format::Json {
                run.values = measured::values(&recording);
            }
            let mut named = Run::measured(&run.source, recording);
            named.params = run.params.iter().collect();
            if named.data.is_baseline { &mut baseline } else { &mut runs }.push(named);
        }
        Analysis::new(runs, baseline, rules, criteria, warnings)
    }

    /// A made-up round, which has every field and parameter that the real ones will.
    fn sketch(&self) -> Measurement {
        let Self { request, plan, perf, captures } = *self;
        let second = Duration::from_secs(1);
        let usage = Usage {
            elapsed: second,
            user: second,
            sys: second,
            max_rss_kib: 1,
            page_faults: 1,
            context_switches: 1,
        };
        let sides = &[Side::New, Side::Baseline][..1 + usize::from(plan.given.against.is_some())];
        let mut runs = Vec::new();
        for configuration in 0..plan.configurations.len() {
            for (round, is_together) in [(1, plan.together), (2, false)] {
                runs.extend(sides.iter().map(|&side| {
                    let data = Extras {
                        perf: perf.events.made_up_rows(),
                        captured: vec![Some(1.0); captures.len()],
                    };
                    describe(
                        plan,
                        captures,
                        &runner::Run { configuration, side, round, is_together, pid: 0, usage, data },
                    )
                }));
            }
        }
        let (command, against) =
            (plan.given.command.to_string(), plan.given.against.as_ref().map(ToString::to_string));
        Measurement {
            setup: Setup { command, against, events: perf.events.overrides(), ..request.setup() },
            runs,
        }
    }

    /// Tries the whole job on the sketch, so that a usage error comes before the first run.
    fn goal(&self, sketch: &mut Measurement) -> Result<Goal> {
        let Request { rules, view, criteria, .. } = self.request;
        let ungated = Criteria { gate_percent: None, ..criteria.clone() };
        let analysis = self.analyse(sketch, Vec::new(), &ungated, &mut Warnings::default())?;
        let gated = Gated::new(&rules.fields, &criteria.selection, analysis.runs.iter().map(|run| &run.data));
        let fields = analysis.summary.fields.iter().map(|field| (field.clone(), gated.gating(&field.name)));
        let fields = fields.filter(|(_, gating)| *gating != Gating::Off).collect();

        let mut results = Results::held(view, analysis).of(Some(sketch));
        let shown = self.request.destination.write_whole(
            &mut std::io::sink(),
            &mut results,
            &mut Warnings::default(),
        );
        match shown {
            Err(error) if error.is::<UsageError>() && self.request.baseline.is_empty() => Err(error),
            _ => Ok(Goal { fields, threshold_percent: criteria.gate_percent }),
        }
    }
}
