//! A name that is cheap to copy into every row.

pub type Label = std::sync::Arc<str>;
