//! Statistics, quantities, expressions and the text of floats.

pub mod expression;
pub mod python;
pub mod quantity;
pub mod statistics;
