//! What users say about a replay before it is recorded.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::agent::{Clock, Error, ErrorKind};

pub(crate) const MEGABYTE: usize = 1_000_000;
const DEFAULT_MEGABYTES: u32 = 100;
/// A page that holds more may be too large for a browser's strings.
const MOST_MEGABYTES: u32 = 350;

/// What to record for a replay in the browser, and how to draw it.
///
/// Give it to `begin_replay` of a model or a machine; `end_replay` then gives the page.
///
/// ```
/// # use statechart_runtime::{Model, Replay};
/// # let mut model = Model::new(());
/// model.begin_replay(Replay::new("The night shift").between(22.0, 30.0))?;
/// let outcome = model.run_until(100.0);
/// let html = model.end_replay().to_html();
/// # outcome?;
/// # Ok::<(), statechart_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "give it to `begin_replay`"]
pub struct Replay {
    pub(crate) title: String,
    pub(crate) only: Vec<String>,
    pub(crate) from: f64,
    pub(crate) until: f64,
    /// In bytes.
    pub(crate) limit: usize,
    pub(crate) places: Vec<(String, (f64, f64))>,
    pub(crate) markers: Vec<(String, Marker)>,
    pub(crate) colours: Vec<(String, [u8; 3])>,
    pub(crate) background: Option<Vec<u8>>,
}

/// The shape that an agent is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marker {
    /// ●
    Circle,
    /// ▲
    Triangle,
    /// ■
    Square,
    /// ◆
    Diamond,
}

impl Replay {
    /// Everything, for the whole run or up to 100 MB.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            only: Vec::new(),
            from: 0.0,
            until: f64::INFINITY,
            limit: DEFAULT_MEGABYTES as usize * MEGABYTE,
            places: Vec::new(),
            markers: Vec::new(),
            colours: Vec::new(),
            background: None,
        }
    }

    /// Records only what has this name; call it again for more. An agent's names are its type, its
    /// type and number as in `Pump#3`, and any from `set_name`. Queues, stores and tanks have theirs.
    pub fn only(mut self, name: impl Into<String>) -> Self {
        self.only.push(name.into());
        self
    }

    /// Records only this window of time, both ends included. For a machine, times are in seconds.
    pub fn between(mut self, from: f64, until: f64) -> Self {
        (self.from, self.until) = (from, until);
        self
    }

    /// Stops recording at this size, from 1 to 350. The page is compressed, and so mostly smaller.
    pub fn limit_megabytes(mut self, megabytes: u32) -> Self {
        self.limit = (megabytes as usize).saturating_mul(MEGABYTE);
        self
    }

    /// Puts a name at a point, where `y` grows downwards. In a model with spaces, it labels that
    /// point of the first. Otherwise the places make up a scene, in which agents gather at the place
    /// that is named as they are, as their state, or as the resource that they hold or wait for.
    pub fn place(mut self, name: impl Into<String>, point: (f64, f64)) -> Self {
        self.places.push((name.into(), point));
        self
    }

    /// Draws the agents of the type with this name as this shape.
    pub fn marker(mut self, type_name: impl Into<String>, marker: Marker) -> Self {
        self.markers.push((type_name.into(), marker));
        self
    }

    /// Gives a state, a layer, or a type of agent without a chart this red, green and blue.
    pub fn colour(mut self, name: impl Into<String>, colour: [u8; 3]) -> Self {
        self.colours.push((name.into(), colour));
        self
    }

    /// The contents of a PNG, JPEG or SVG file, which is stretched over the first space. Without
    /// spaces it lies behind the [places](Self::place), whose points are then its pixels.
    pub fn background(mut self, picture: impl Into<Vec<u8>>) -> Self {
        self.background = Some(picture.into());
        self
    }

    /// The media type of the background, if it is one that browsers draw.
    pub(crate) fn background_type(&self) -> Option<&'static str> {
        match self.background.as_deref()? {
            [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
            [0xff, 0xd8, ..] => Some("image/jpeg"),
            other => other.windows(4).any(|tag| tag == b"<svg").then_some("image/svg+xml"),
        }
    }

    /// Says what is wrong with the settings, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        let Self { from, until, .. } = *self;
        let off_the_map = self.places.iter().find(|(_, (x, y))| !(x.is_finite() && y.is_finite()));
        Some(if !(from.is_finite() && 0.0 <= from && from <= until) {
            format!(
                "a replay cannot run from {from} until {until}; give two times from 0, in order"
            )
        } else if !(1..=MOST_MEGABYTES as usize).contains(&(self.limit / MEGABYTE)) {
            let asked = self.limit / MEGABYTE;
            format!("the limit of a replay is from 1 to {MOST_MEGABYTES} MB, and not {asked}")
        } else if let Some((name, point)) = off_the_map {
            format!("the place `{name}` is at {point:?}, but needs finite numbers")
        } else if self.background.is_some() && self.background_type().is_none() {
            "the background of a replay is the contents of a PNG, JPEG or SVG file".into()
        } else {
            return None;
        })
    }

    pub(crate) fn check(&self, now: Clock) -> Result<(), Error> {
        let error = |text| Error::new(ErrorKind::BadArgument(text), now, None, None);
        self.fault().map(error).map_or(Ok(()), Err)
    }
}
