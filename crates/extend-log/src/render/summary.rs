//! The summary in the user's view, and what suits load where the user has not said.

use std::io::Write;

use anyhow::Result;
use foldhash::HashMap;
use shared::base::Warnings;
use shared::chart::{Chart, Palette};
use shared::experiment::{Field, Filter, Params, Row, Summary};
use shared::report::{Format, Parts, Show, View};
use shared::table::Page;

use super::{PARTS, TITLE, is_visible};
use crate::Common;
use crate::compute::summary::{self, CPUS, Group};
use crate::model::load::{Measure, NOT_BUSY};

pub struct Means<'a> {
    groups: Vec<Group>,
    summary: Summary,
    view: &'a View,
    are_fields_chosen: bool,
}

impl<'a> Means<'a> {
    /// Fails if `filter` names what the groups do not have. It then knows their values.
    pub fn new(groups: Vec<Group>, filter: &mut Filter, common: &'a Common) -> Result<Self> {
        // A table has too many columns to repeat the unit in each cell.
        let unit = if common.destination.format == Format::Svg { CPUS } else { "" };
        let whole = summary::of(&groups, &common.fields, unit)?;
        let fields = whole.fields.len();
        let summary = filter.keep(whole, &mut Warnings::default())?;
        let are_fields_chosen = !common.fields.is_empty() || summary.fields.len() < fields;
        Ok(Self { groups, summary, view: &common.view, are_fields_chosen })
    }

    pub fn tables(&self, page: &mut Page<'_>, title: &str) -> Result<()> {
        let mut shown = self.view.of(&self.summary)?;
        (shown.is_matrix, shown.usual_show) = (true, Some(Show::Value));
        shown.fields = self.summary.fields.iter().collect();
        let mut tables = shown.tables()?;
        if let ([only], false) = (&mut tables[..], self.view.is_matrix()) {
            only.title = title.to_owned();
        }
        page.tables(&tables)
    }

    pub fn csv(&self, out: &mut dyn Write) -> Result<()> {
        self.view.of(&self.summary)?.write_csv(out)
    }

    /// Unasked, it has the attributes, the busy CPUs with their parts, and waiting if there is much of it.
    pub fn chart(&self) -> Result<Chart> {
        let groups: HashMap<&Params, &Group> =
            self.groups.iter().map(|group| (&group.params, group)).collect();
        let parts = |params: &Params, _| {
            let values = groups
                .get(params)
                .filter(|group| !group.is_of_peaks)
                .into_iter()
                .flat_map(|group| &group.values);
            let parts = values.filter(|(measure, values)| {
                matches!(measure, Measure::Metric(name) if !NOT_BUSY.contains(&&**name))
                    && values.mean() > 0.0
            });
            let mut parts: Vec<_> =
                parts.map(|(measure, values)| (measure.name().to_owned(), values.mean())).collect();
            parts.sort_by_key(|(name, _)| PARTS.iter().position(|known| known == name));
            parts
        };
        let mut shown = self.view.of(&self.summary)?;
        shown.title = TITLE.to_owned();
        let is_load =
            |field: &Field, name: &str| field.unit == CPUS && field.name.trim_start_matches("cpu_") == name;
        let busy = shown.fields.iter().copied().find(|field| is_load(field, Measure::Busy.name()));
        shown.parts = busy.map(|busy| Parts { field: &busy.name, palette: Palette::of(PARTS), of: &parts });
        if !self.are_fields_chosen {
            let peak = |field| self.summary.rows_of(field).filter_map(Row::mean).fold(0.0, f64::max);
            shown.fields.retain(|&field| {
                let is_waiting = is_load(field, "iowait") || is_load(field, "steal");
                (field.unit != CPUS && field.name != Measure::Samples.name())
                    || Some(field) == busy
                    || (is_waiting && is_visible(peak(field), busy.map_or(0.0, peak)))
            });
        }
        shown.chart()
    }
}
