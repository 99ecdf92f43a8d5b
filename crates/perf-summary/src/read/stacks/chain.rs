//! Turns the frames of one sample into functions. An inlined frame has its module from the real one below it.
//!
//! ```text
//!             1196 mix+0x1a (inlined)
//!             1196 walk+0x1a (/opt/app/server)
//! ```

use anyhow::Result;
use shared::base::scan::same;

use super::Collector;
use super::frame::{Frame, UNKNOWN, module_name};
use crate::model::FrameId;

#[derive(Default)]
pub struct Chain {
    /// The first frame that is not inlined.
    own: Option<FrameId>,
    /// The names of inlined frames that wait for their module.
    inlined: Vec<Vec<u8>>,
    inlined_address: Vec<u8>,
    /// The last frame's module, and its id.
    path: Vec<u8>,
    module: Option<u32>,
}

impl Chain {
    pub fn start(&mut self, collector: &mut Collector) {
        collector.frames.clear();
        self.own = None;
        self.inlined.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, frame: Frame<'_>, collector: &mut Collector) -> Result<()> {
        if self.is_within_function() && frame.address != self.inlined_address {
            self.add_orphans(collector)?;
        }
        if frame.is_inlined() {
            frame.address.clone_into(&mut self.inlined_address);
            self.inlined.push(frame.function().into_owned());
            return Ok(());
        }
        let module = match self.module {
            Some(module) if same(frame.path, &self.path) => module,
            _ => {
                frame.path.clone_into(&mut self.path);
                *self.module.insert(collector.modules.id(&module_name(frame.path))?)
            }
        };
        if self.is_within_function() {
            self.add_inlined(module, collector)?;
        }
        let function = collector.push_frame(module, &frame.function())?;
        self.own.get_or_insert(function);
        Ok(())
    }

    /// The function that the sample counts for. perf may have found no frame at all.
    pub fn end(&mut self, collector: &mut Collector) -> Result<FrameId> {
        if self.is_within_function() {
            self.add_orphans(collector)?;
        }
        match self.own {
            Some(own) => Ok(own),
            None => collector.modules.id(UNKNOWN).and_then(|module| collector.push_frame(module, UNKNOWN)),
        }
    }

    #[inline(always)]
    pub fn last_path(&self) -> &[u8] {
        &self.path
    }

    /// Whether the last frame was inlined.
    #[inline(always)]
    pub fn is_within_function(&self) -> bool {
        !self.inlined.is_empty()
    }

    /// Returns the outermost.
    fn add_inlined(&mut self, module: u32, collector: &mut Collector) -> Result<Option<FrameId>> {
        self.inlined.drain(..).try_fold(None, |_, name| collector.push_frame(module, &name).map(Some))
    }

    /// perf calls even the real function inlined, and names no module, if the debug information has another
    /// name for it, as for `__libc_start_main_impl`.
    fn add_orphans(&mut self, collector: &mut Collector) -> Result<()> {
        let outermost = self.add_inlined(collector.modules.id(UNKNOWN)?, collector)?;
        self.own = self.own.or(outermost);
        Ok(())
    }
}
