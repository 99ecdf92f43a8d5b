//! The fields that were asked of a measurement are kept with it, and are the default when it is read back.

use anyhow::Result;
use shared::experiment::{Better, Selection};
use shared::number::expression::Metric;

use super::{Request, Source};
use crate::compute::analysis::Criteria;
use crate::compute::fields::Fields;
use crate::compute::gated;
use crate::compute::tally::Rules;
use crate::model::measurement::{Measurement, Setup};
use crate::render::View;

impl Request {
    /// What it asks of the runs, to be kept with them.
    pub(super) fn setup(&self) -> Setup {
        let selection = &self.criteria.selection;
        let directed = |better: Better| {
            selection
                .directions
                .iter()
                .filter(|(_, own)| *own == better)
                .map(|(name, _)| name.clone())
                .collect()
        };
        Setup {
            fields: selection.names.clone(),
            metrics: selection
                .metrics
                .iter()
                .map(|metric| format!("{}={}", metric.name, metric.expression.text()))
                .collect(),
            higher_is_better: directed(Better::Higher),
            lower_is_better: directed(Better::Lower),
            legacy_stall_ratios: self.rules.fields.legacy_stall_ratios,
            ..Setup::default()
        }
    }

    /// The same request, with what it leaves open taken from the measurement.
    pub(super) fn adopting(&self, measurement: &Measurement) -> Result<Self> {
        let (setup, own) = (&measurement.setup, &self.rules.fields);
        let selection = completed(&self.criteria.selection, setup)?;
        let overrides =
            own.vocabulary.overrides.iter().filter(|given| given.count.is_fixed()).cloned().collect();
        let fields =
            Fields::new(&selection, overrides, own.legacy_stall_ratios || setup.legacy_stall_ratios)?;
        if self.criteria.gate_percent.is_some() {
            gated::check_directions(&fields, &selection, measurement.captures())?;
        }
        let view = View {
            subject: setup.command.clone(),
            baseline: self.view.baseline.clone().or_else(|| setup.against.clone()),
            are_fields_chosen: selection.names.is_some(),
            ..self.view.clone()
        };
        Ok(Self {
            source: Source::Saved(Vec::new()),
            baseline: self.baseline.clone(),
            rules: Rules { fields, needs_samples: true, ..self.rules },
            criteria: Criteria { selection, ..self.criteria.clone() },
            view,
            destination: self.destination.clone(),
        })
    }
}

fn completed(own: &Selection, setup: &Setup) -> Result<Selection> {
    let mut metrics = setup.metrics.iter().map(|text| text.parse()).collect::<Result<Vec<Metric>, _>>()?;
    let mut kept_names = setup.fields.clone();
    for metric in &own.metrics {
        match metrics.iter_mut().find(|kept| kept.name == metric.name) {
            Some(kept) => *kept = metric.clone(),
            None => {
                metrics.push(metric.clone());
                kept_names.iter_mut().for_each(|names| names.push(metric.name.clone()));
            }
        }
    }
    let names = own.names.clone().or(kept_names);
    let higher = setup.higher_is_better.iter().map(|name| (name.clone(), Better::Higher));
    let kept = higher.chain(setup.lower_is_better.iter().map(|name| (name.clone(), Better::Lower)));
    let kept = kept.filter(|(name, _)| names.as_ref().is_none_or(|names| names.contains(name)));
    Ok(Selection { directions: own.directions.iter().cloned().chain(kept).collect(), names, metrics })
}
