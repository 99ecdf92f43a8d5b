//! Groups of flags that mean the same in every tool that has them. A tool words their help with `mut_arg`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::base::UsageError;
use crate::experiment::{Better, Selection};
use crate::number::expression::Metric;

const COMPARING: &str = "Comparing";

#[derive(Clone, Debug, clap::Args)]
pub struct FieldFlags {
    /// What to report; repeatable or comma-separated
    #[arg(long, value_name = "LIST")]
    pub fields: Vec<String>,

    /// A field of your own: arithmetic on counts and fields in braces; repeatable
    #[arg(long, value_name = "NAME=EXPRESSION")]
    pub metric: Vec<Metric>,

    /// Fields that improve as they rise; repeatable or comma-separated
    #[arg(long, value_name = "LIST", help_heading = COMPARING)]
    higher_is_better: Vec<String>,

    /// Fields that improve as they fall; repeatable or comma-separated
    #[arg(long, value_name = "LIST", help_heading = COMPARING)]
    lower_is_better: Vec<String>,
}

impl FieldFlags {
    pub fn selection(&self) -> Result<Selection> {
        let [higher, lower] = [&self.higher_is_better, &self.lower_is_better].map(|lists| names(lists));
        if let Some(name) = higher.iter().find(|name| lower.contains(name)) {
            bail!(UsageError(format!("{name} is given to both --higher-is-better and --lower-is-better")));
        }
        let higher = higher.into_iter().map(|name| (name, Better::Higher));
        Ok(Selection {
            names: (!self.fields.is_empty()).then(|| names(&self.fields)),
            metrics: self.metric.clone(),
            directions: higher.chain(lower.into_iter().map(|name| (name, Better::Lower))).collect(),
        })
    }
}

/// The commas in `cpu/event=1,umask=2/` belong to the name.
fn names(lists: &[String]) -> Vec<String> {
    let split = |list: &String| -> Vec<String> {
        let mut inside = false;
        let ends_name = |c: char| {
            inside ^= c == '/';
            c == ',' && !inside
        };
        list.split(ends_name).map(|name| name.trim().to_owned()).collect()
    };
    lists.iter().flat_map(split).collect()
}

/// Any flag that gives something to compare with joins the group `compared`.
#[derive(Clone, Debug, clap::Args)]
pub struct BaselineFlags {
    /// The run to compare with, or a quoted pattern; repeatable
    #[arg(id = "baseline", long = "baseline", value_name = "RUN", group = "compared", help_heading = COMPARING)]
    pub paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct GateFlags {
    /// Exit with status 3 if something is surely worse, and by more than the threshold
    #[arg(long, requires = "compared", help_heading = COMPARING)]
    pub fail_on_regression: bool,

    /// By how many percent something may get worse [default: 5]
    #[arg(long, value_name = "PERCENT", value_parser = percent, requires = "compared", help_heading = COMPARING)]
    pub threshold: Option<f64>,
}

impl GateFlags {
    pub fn threshold_percent(self) -> f64 {
        self.threshold.unwrap_or(5.0)
    }
}

/// `5` or `5%`.
fn percent(text: &str) -> Result<f64, &'static str> {
    let value = text.trim_end_matches('%').parse().ok();
    value.filter(|value| (0.0..1e9).contains(value)).ok_or("expected a percentage such as 5")
}
