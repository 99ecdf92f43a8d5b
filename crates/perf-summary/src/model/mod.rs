//! What the readers give, and the sums that are made of it. Nothing here does I/O.

pub mod event;
mod inclusive;
mod measured;
mod names;
mod pool;
mod profile;
mod recording;
mod stacks;
mod timing;
mod view;
mod weight;

pub use self::inclusive::Inclusive;
pub use self::measured::{Body, ChildrenCell, Columns, Loss, Measured, Sampling, Sums};
pub use self::names::{Function, Name, Place, UNKNOWN, UNRESOLVED, is_address};
pub use self::pool::are_one_rate;
pub use self::profile::Profile;
pub use self::recording::Recording;
pub use self::stacks::{FrameId, Stack, Stacks};
pub use self::timing::{Benchmark, Company, Percentile, Round, Timing, TimingLog};
pub use self::view::{Only, View, Weighting};
pub use self::weight::{WHOLE_SHARE, Weight, merged};
