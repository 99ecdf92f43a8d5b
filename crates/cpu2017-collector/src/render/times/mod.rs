//! The output of `--times`.

mod csv;
mod json;
mod study;
mod tables;

use std::io::Write;

use anyhow::Result;
use shared::report::Report;
use shared::report::json::Object;
use shared::table::Page;

pub use self::study::StudyReport;
use super::NoLayout;
use crate::collect::Extras;
use crate::times::Times;

pub struct TimesReport<'a> {
    pub times: &'a Times,
    pub extras: Extras,
}

impl Report for TimesReport<'_> {
    type Layout = NoLayout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        tables::write(page, self.times, self.extras)
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        csv::write(out, self.times, self.extras)
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        json::write(object, self.times)
    }

    fn own(&mut self, layout: NoLayout, _: &mut dyn Write) -> Result<()> {
        match layout {}
    }
}
