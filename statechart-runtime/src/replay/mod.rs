//! A replay: one page that plays a recorded run in a browser. The manual's page is `docs/replay.md`.

mod archive;
#[cfg(feature = "check")]
mod check;
mod contents;
mod html;
pub(crate) mod model;
mod surroundings;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use std::path::Path;
use std::{fs, io};

use self::surroundings::Surroundings;
use crate::agent::code::RunsOn;
use crate::agent::{Chart, Error, MachineAgent};
use crate::machine::Machine;
use crate::recording::{MEGABYTE, Phase, Recording, Replay};

/// A recorded run, as one HTML page that needs no network and nothing installed.
#[must_use = "`save` it"]
pub struct ReplayPage {
    recording: Recording,
    surroundings: Surroundings,
    warnings: Vec<String>,
}

impl ReplayPage {
    /// `now` is how far the run has got.
    fn new(recording: Recording, surroundings: Surroundings, now: f64) -> Self {
        let Recording { settings, end, phase, filter, .. } = &recording;
        let mut warnings = Vec::new();
        if *phase == Phase::Full {
            warnings.push(format!(
                "the recording reached its limit of {} MB at time {end}, and leaves out the rest of \
                 the run, up to {now}; choose fewer agents or a window of time, or raise the limit",
                settings.limit / MEGABYTE
            ));
        } else if now < settings.from {
            warnings.push(format!(
                "the run got to time {now}, and the recording was to begin at {}, so it has only \
                 the last moment",
                settings.from
            ));
        }
        for name in filter.unmatched() {
            warnings.push(format!(
                "`{name}` matches nothing in the recording; give a name from `set_name`, a type, or \
                 a type and a number such as `Pump#3`"
            ));
        }
        warnings.extend(surroundings.warnings());
        let mut page = Self { recording, surroundings, warnings };
        page.warnings.extend(contents::unknown_names(&page));
        page
    }

    /// What has been left out without being asked for, and the names that match nothing.
    /// The page shows these too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The whole page.
    pub fn to_html(&self) -> String {
        html::page(self).into_string()
    }

    /// Writes the page in place of any file at that path, and prints its
    /// [warnings](Self::warnings) to standard error.
    ///
    /// # Errors
    /// If the file cannot be written. The message names it.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let name = path.as_ref().display();
        fs::write(&path, self.to_html()).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write the replay {name}: {error}"))
        })?;
        self.warnings.iter().for_each(|warning| std::eprintln!("warning: {name}: {warning}"));
        Ok(())
    }
}

impl fmt::Debug for ReplayPage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut page = f.debug_struct("ReplayPage");
        page.field("title", &self.recording.settings.title).finish_non_exhaustive()
    }
}

/// The title of a page that shows one moment, since nothing was being recorded.
const STILL: &str = "One moment";

impl<C: Chart + RunsOn<A>, A: MachineAgent, W> Machine<C, A, W> {
    /// Records from now on, in place of any recording under way. A clone is not recorded.
    ///
    /// # Errors
    /// If the settings are bad. The machine is not disturbed.
    pub fn begin_replay(&mut self, replay: Replay) -> Result<(), Error> {
        self.begin_recording(replay)
    }

    /// Stops recording, and gives the page, also after a failure. If nothing was being recorded, the
    /// page shows the present moment.
    pub fn end_replay(&mut self) -> ReplayPage {
        let recorded = self.end_recording().or_else(|| {
            self.begin_recording(Replay::new(STILL)).ok()?;
            self.end_recording()
        });
        let Some((recording, now)) = recorded else {
            unreachable!("the default settings are good")
        };
        ReplayPage::new(recording, Surroundings::default(), now)
    }
}
