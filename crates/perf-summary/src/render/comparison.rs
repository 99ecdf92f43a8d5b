//! A comparison for people: the verdict, a small table, and the rest folded away.

use anyhow::Result;
use shared::base::text::list;
use shared::experiment::{Row, Verdict};
use shared::table::{Cell, Page, Table};

use super::tables::{self, top_rows};
use super::{Presentation, cell, headline, kept_part};
use crate::compare::gate::FUNCTIONS;
use crate::compare::{Changes, Comparison, Difference, FunctionChange, ScaledRecording, fields};
use crate::study::{Configuration, Study};

/// More of the functions that stand out are folded away.
const SHOWN_AT_ONCE: usize = 5;
/// A smaller change within noise is a stray sample or two, as a rule in the kernel.
const LEAST_SHOWN_PERCENT: f64 = 0.2;
/// One template's name can fill a pull-request comment.
const LONGEST_NAME: usize = 100;

pub fn write(page: &mut Page<'_>, study: &Study<'_>, presentation: &Presentation) -> Result<()> {
    // A table that the user has laid out is for a paper, unless it is a gate's report.
    if !presentation.view.is_given() || presentation.rules.is_enforced {
        page.paragraph(&headline::of_study(study))?;
    }
    if presentation.summary {
        return page.tables(&presentation.view.of(&study.summary)?.tables()?);
    }
    match study.single().and_then(|only| Some((only, only.comparison.as_ref()?))) {
        Some((only, comparison)) => single(page, only, comparison, presentation),
        None => sweep(page, study, presentation),
    }
}

fn single(
    page: &mut Page<'_>,
    configuration: &Configuration<'_>,
    comparison: &Comparison<'_>,
    Presentation { top, rules, .. }: &Presentation,
) -> Result<()> {
    let table = |title, rows: Vec<Vec<Cell>>| {
        Table::new(title, ["", "baseline", "this run", "change", ""]).with_rows(rows).without_blank_columns()
    };
    let row = |name: &str, row: &Row| [vec![name.into()], figures(row)].concat();
    let notable = headline::notable_fields(configuration);
    let functions = vec![
        "functions".into(),
        Cell::Blank,
        Cell::Blank,
        functions_cell(configuration, comparison),
        Cell::Blank,
    ];
    let mut rows = vec![functions, row("total cost", &configuration.rows[0])];
    rows.extend(notable.iter().map(|one| row(&one.field.name, one)));
    page.table(&table("", rows))?;

    let mut ranked = comparison.changes.ranked();
    ranked.retain(|change| change.stands_out() || change.size() >= LEAST_SHOWN_PERCENT);
    let shown = comparison.changes.standing_out().len().min(SHOWN_AT_ONCE).min(*top);
    if shown > 0 {
        page.table(&standing_out(comparison, "Functions that stand out", shown))?;
    }
    page.folded("More changes, times and runs", |page| {
        let is_left = |one: &&Row| one.has_value() && !notable.iter().any(|known| known.field == one.field);
        let rows = configuration.rows[1..].iter().filter(is_left).map(|one| row(&one.field.name, one));
        let mut rest = vec![
            changes(&comparison.changes, "More changes", &ranked[shown..], top - shown),
            table("More fields", rows.collect()),
        ];
        rest.extend(stack_tables(configuration, *top));
        rest.retain(|table| !table.rows.is_empty());
        page.tables(&rest)?;
        page.paragraph(&small_print(configuration, comparison, rules.threshold_percent_of(comparison)))
    })
}

fn sweep(
    page: &mut Page<'_>,
    study: &Study<'_>,
    Presentation { top, view, .. }: &Presentation,
) -> Result<()> {
    page.table(&workloads(study))?;
    for configuration in study.configurations.iter().filter(|one| headline::has_moved(one)) {
        let title = format!("{}: {}", configuration.params.label(), headline::finding(configuration));
        match configuration
            .comparison
            .as_ref()
            .filter(|comparison| !comparison.changes.standing_out().is_empty())
        {
            Some(comparison) => page.table(&standing_out(comparison, &title, SHOWN_AT_ONCE.min(*top)))?,
            None => page.paragraph(&format!("{title}."))?,
        }
    }
    page.folded("Costs and times of every workload", |page| {
        page.tables(&view.of(&study.summary)?.tables()?)?;
        for configuration in &study.configurations {
            for mut table in stack_tables(configuration, *top) {
                table.title = format!("{}: {}", configuration.params.label(), table.title);
                page.table(&table)?;
            }
        }
        Ok(())
    })
}

/// A row for each workload, and the geometric means last.
fn workloads(study: &Study<'_>) -> Table {
    let params = study.summary.param_columns();
    let mut table = params.table("", ["functions", "total cost", "", "verdict"]);
    for configuration in &study.configurations {
        let (functions, verdict) = match &configuration.comparison {
            Some(_) if configuration.is_reference() => (Cell::Blank, Some("reference")),
            Some(comparison) => {
                (functions_cell(configuration, comparison), configuration.verdict.map(Verdict::name))
            }
            None => (Cell::Missing, Some("no partner")),
        };
        let cost = &configuration.rows[0];
        let figures = [functions, cost.change_cell(), cost.runs_cell(), verdict.into()];
        table.rows.push(params.cells(&configuration.params).chain(figures).collect());
    }
    for geomean in study.summary.geomeans.iter().filter(|geomean| geomean.field.name == fields::COST) {
        let cells = params.geomean_cells(geomean);
        table.rows.push([cells, vec![Cell::Blank, geomean.change_cell(), Cell::Blank, Cell::Blank]].concat());
    }
    table.without_blank_columns()
}

fn figures(row: &Row) -> Vec<Cell> {
    vec![row.baseline_cell(), row.mean_cell(), row.change_cell(), row.runs_cell()]
}

/// The net change of the functions that stand out.
fn functions_cell(configuration: &Configuration<'_>, comparison: &Comparison<'_>) -> Cell {
    let net = comparison.changes.net;
    let interval = configuration.item(FUNCTIONS).and_then(|item| item.change.interval);
    let is_noise = !net.is_beyond_noise() && !configuration.tripped().contains(&FUNCTIONS);
    Cell::Estimate { percent: net.percent, interval, is_noise }
}

fn standing_out(comparison: &Comparison<'_>, title: &str, top: usize) -> Table {
    changes(&comparison.changes, title, &comparison.changes.standing_out(), top)
}

/// In percent of the baseline's total, with the machine's speed taken out. `~` marks a change within noise.
fn changes(all: &Changes, title: &str, shown: &[&FunctionChange], top: usize) -> Table {
    top_rows(title, &["change", "from", "to", "module", "function"], shown, top, |change| {
        let Difference { baseline_percent: before, change_percent, .. } = change.adjusted;
        let figures = [
            Cell::Estimate {
                percent: change_percent,
                interval: all.interval(change),
                is_noise: !change.stands_out(),
            },
            Cell::Percent(before),
            Cell::Percent((before + change_percent).abs()),
        ];
        let name = change.function.name.as_deref().map(|name| match name.char_indices().nth(LONGEST_NAME) {
            Some((end, _)) => format!("{}...", &name[..end]),
            None => name.to_owned(),
        });
        [&figures[..], &[cell(&change.function.module), name.into()]].concat()
    })
}

/// What `--children` and `--callers` ask of the new runs.
fn stack_tables(configuration: &Configuration<'_>, top: usize) -> Vec<Table> {
    let Some(profile) = configuration.profile() else { return Vec::new() };
    let functions = profile.inclusive.is_some().then(|| tables::functions(profile, top));
    functions.into_iter().chain(tables::callers(profile, top)).collect()
}

fn small_print(configuration: &Configuration<'_>, comparison: &Comparison<'_>, threshold: f64) -> String {
    let names = |side: &[ScaledRecording<'_>]| match side[0].recording.timing.round {
        Some(_) if side.len() > 1 => format!("{} and {} more runs", side[0].recording.name, side.len() - 1),
        _ => list(side.iter().map(|run| &run.recording.name)),
    };
    let (pairs, cause) = match comparison.is_together() {
        true => (" Each pair shared one CPU, and the cost is CPU time.", ""),
        false => ("", ", as when the machine's speed differs"),
    };
    let mut text = format!(
        "Compared {} with {}.{pairs} The typical function's cost changed by {:+.1}%{cause}. The lists of functions show \
         only what each changed beyond that, in percent of the baseline's total. The threshold is {threshold}%",
        names(&comparison.runs),
        names(&comparison.baseline),
        comparison.common_change_percent(),
    );
    text.extend(configuration.profile().and_then(kept_part).map(|part| format!("; {part}")));
    text + "."
}
