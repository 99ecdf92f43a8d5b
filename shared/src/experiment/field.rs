//! Something that is measured in every run.

/// Which way a field improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    Lower,
    Higher,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    /// Empty for a plain count. Tables and charts rescale times and sizes.
    pub unit: String,
    pub better: Better,
    /// False for a user's field that may be a speed as well as a cost. It then has no speed-up.
    pub has_direction: bool,
    /// What a reader might not expect of it, such as `sum over 16 cores`. Titles and axes say so.
    pub scope: String,
    /// Whether it measures a whole run, as time does. Then a run that disagrees with its repeats is named in a
    /// warning, and a gate passes no run in which it is zero or has collapsed.
    pub is_steady: bool,
}

impl Field {
    /// A cost, for which lower is better.
    pub fn new(name: impl Into<String>, unit: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            unit: unit.into(),
            better: Better::Lower,
            has_direction: true,
            scope: String::new(),
            is_steady: false,
        }
    }

    pub fn higher_is_better(self, is_so: bool) -> Self {
        Self { better: if is_so { Better::Higher } else { Better::Lower }, ..self }
    }

    /// For elapsed time or instructions, say, but not for migrations, which are 0 in one run and 3 in the next.
    pub fn steady(self, is_steady: bool) -> Self {
        Self { is_steady, ..self }
    }

    /// `cycles, sum over 16 cores`, where `name` is what the field is to be called.
    pub fn scoped(&self, name: &str) -> String {
        if self.scope.is_empty() { name.to_owned() } else { format!("{name}, {}", self.scope) }
    }

    /// Whether going from `before` to `after` is for the worse.
    pub fn worsens(&self, before: f64, after: f64) -> bool {
        match self.better {
            Better::Lower => after > before,
            Better::Higher => after < before,
        }
    }
}

/// Tries a user's metric, and so sees through sums and earlier metrics. `value` works it out from made-up counts,
/// of which it multiplies times and cycles by its argument.
pub fn divides_by_time(value: impl Fn(f64) -> Option<f64>) -> bool {
    match (value(0.0), value(1.0), value(1e6)) {
        (Some(_), Some(short), Some(long)) => long < short,
        (in_no_time, short, _) => in_no_time.is_none() && short.is_some(),
    }
}
