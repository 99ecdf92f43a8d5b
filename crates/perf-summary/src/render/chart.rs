//! The largest functions, callers or changes; or, of many configurations, the summary.

use anyhow::Result;
use shared::chart::{Axis, BarChart, ChangeBar, Chart, Judgement, Stack};

use super::{Presentation, kept_part, top_title};
use crate::compare::{self, Comparison, fields};
use crate::model::{Function, Profile};
use crate::study::Study;

pub fn of(study: &Study<'_>, presentation: &Presentation) -> Result<Chart> {
    let single = study.single().filter(|_| !presentation.summary);
    match single.map(|only| (only.comparison.as_ref(), only.profile(), only.event())) {
        Some((Some(comparison), ..)) => Ok(changes(comparison, presentation.top).into()),
        Some((None, Some(profile), event)) => Ok(functions(profile, event, presentation.top).into()),
        _ => summary(study, presentation),
    }
}

fn functions(profile: &Profile, event: Option<&str>, top: usize) -> BarChart {
    let callers = profile.callers();
    let (title, shares): (_, Vec<(&Function, Option<f64>)>) = match (&callers, &profile.inclusive) {
        (Some(callers), _) => (
            "Callers",
            callers.iter().map(|(function, weight)| (function, Some(profile.percent(*weight)))).collect(),
        ),
        (None, Some(inclusive)) => {
            let figures = profile.total_figures();
            let total = |(function, _)| (function, figures(inclusive.functions.get(function)).1);
            ("Functions with their callees", profile.functions().into_iter().map(total).collect())
        }
        (None, None) => {
            let own = |(function, weight)| (function, Some(profile.percent(weight)));
            (
                if profile.columns.function { "Functions" } else { "Modules" },
                profile.own_costs().into_iter().map(own).collect(),
            )
        }
    };
    let mut title = top_title(title, top, shares.len());
    title.extend(kept_part(profile).map(|part| format!("; {part}")));
    let bar = |(function, share): &(&Function, Option<f64>)| match *share {
        Some(share) => Stack::of([(function.module.as_deref().unwrap_or_default(), share)])
            .with_caption(format!("{share:.1}%")),
        None => Stack::default(),
    };
    BarChart::horizontal(title, shares.iter().take(top).map(|(function, _)| function.label())).panel(
        Axis::new(format!("Share of {}", event.unwrap_or("all samples")), "%"),
        shares.iter().take(top).map(bar),
    )
}

fn changes(comparison: &Comparison<'_>, top: usize) -> BarChart {
    let bar = |change: &compare::FunctionChange| {
        let judgement = match (change.stands_out(), change.adjusted.change_percent > 0.0) {
            (false, _) => Judgement::WithinNoise,
            (true, true) => Judgement::Worse,
            (true, false) => Judgement::Better,
        };
        ChangeBar::new(change.function.label(), Some(change.adjusted.change_percent), judgement)
    };
    let ranked = comparison.changes.ranked();
    BarChart::changes(
        top_title("Changes, with machine speed taken out", top, ranked.len()),
        Axis::new("Share of the baseline's cost", "%"),
        ranked.into_iter().take(top).map(bar),
    )
}

/// Cost and the fields that `--gate` names, unless the user has chosen the summary or its fields.
fn summary(Study { summary, .. }: &Study<'_>, presentation: &Presentation) -> Result<Chart> {
    let mut shown = presentation.view.of(summary)?;
    shown.title =
        if summary.has_baseline { "Runs against their baseline" } else { "Means of the runs" }.to_owned();
    if !presentation.summary && summary.fields.len() == fields::names().count() {
        let is_named = |name: &str| presentation.rules.named.iter().flatten().any(|&known| known == name);
        shown.fields.retain(|field| field.name == fields::COST || is_named(&field.name));
    }
    shown.chart()
}
