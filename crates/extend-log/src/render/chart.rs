//! A stacked bar of mean load for each configuration.

use bstr::ByteSlice;
use shared::chart::{Bar, Bars, Direction};

use crate::Experiment;
use crate::load::Means;
use crate::template::Template;

pub fn bars(experiments: &[Experiment], template: &Template) -> Bars {
    let bar = |Experiment { configuration, measurement }: &Experiment| {
        let setting =
            |name: &String| format!("{name}={}", configuration.params[name.as_bytes()].spelling().as_bstr());
        let means = Means::of_metrics(&measurement.loads);
        // Idle time would dwarf the rest on a large machine.
        let busy = means.iter().filter(|(name, _)| *name != "idle");
        let mut parts: Vec<_> = busy.map(|(name, cpus)| (name.to_owned(), cpus)).collect();
        parts.sort_by_key(|(name, _)| !matches!(name.as_str(), "usr" | "user"));
        Bar { label: template.params().iter().map(setting).collect::<Vec<_>>().join(" "), parts }
    };
    Bars {
        title: "CPU load by configuration".to_owned(),
        value_axis: "Mean load (CPUs)".to_owned(),
        direction: Direction::Rows,
        bars: experiments.iter().map(bar).collect(),
    }
}
