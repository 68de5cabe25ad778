//! A progress bar on a terminal, for a log that takes a while to get through.

use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::files::open_log;

/// Shorter work is over before a bar could be read.
const SHOWN_AFTER: Duration = Duration::from_millis(300);

struct Watched {
    log: Box<dyn Read>,
    bar: ProgressBar,
    shown: bool,
}

/// Opens a log. The bar goes when the reader does.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let (log, bytes) = open_log(path)?;
    let template =
        if bytes.is_some() { "{wide_bar} {percent}%, {eta} left" } else { "{spinner} {bytes}" };
    let bar = ProgressBar::with_draw_target(bytes, ProgressDrawTarget::hidden())
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear);
    Ok(Watched { log, bar, shown: false })
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.shown && self.bar.elapsed() >= SHOWN_AFTER {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.shown = true;
        }
        self.log.read(buffer).inspect(|count| self.bar.inc(*count as u64))
    }
}
