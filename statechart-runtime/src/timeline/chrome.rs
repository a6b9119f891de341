//! Chrome's trace event format, as a JSON array with one event on each line.
//!
//! Viewers accept an array without its end, so the file of a killed run still opens.

use alloc::boxed::Box;
use alloc::format;
use core::fmt::Arguments;
use std::io::{self, BufWriter, Write};

use serde_json::Value;

/// Viewers keep time in 64 bits of nanoseconds, or in whole microseconds as an `f64`.
const LAST_MICROSECOND: f64 = 9e15;

/// What the format calls a process and a thread.
#[derive(Clone, Copy)]
pub(super) struct Track {
    pub group: u32,
    pub number: u32,
}

pub(super) struct TraceFile {
    /// `None` once the file is complete.
    writer: Option<BufWriter<Box<dyn Write>>>,
    separator: &'static str,
    microseconds: f64,
    /// The first thing that went wrong.
    outcome: io::Result<()>,
}

impl TraceFile {
    pub fn new(writer: Box<dyn Write>) -> Self {
        let mut writer = BufWriter::new(writer);
        Self {
            outcome: writer.write_all(b"["),
            writer: Some(writer),
            separator: "",
            microseconds: 0.0,
        }
    }

    /// Moves the clock forwards, and says whether the file can go on.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let microseconds = (seconds * 1e9).round() / 1e3;
        if microseconds > LAST_MICROSECOND && self.outcome.is_ok() {
            self.outcome = Err(io::Error::other(format!(
                "the timeline is cut short, because a trace holds at most 285 years and the run \
                 reached {seconds:e} seconds; trace a shorter run, or set a shorter unit of time"
            )));
        }
        if self.outcome.is_ok() {
            self.microseconds = self.microseconds.max(microseconds);
        }
        self.outcome.is_ok()
    }

    pub fn name_group(&mut self, group: u32, name: &str) {
        self.name(Track { group, number: 0 }, "process_name", name);
    }

    pub fn name_track(&mut self, track: Track, name: &str) {
        self.name(track, "thread_name", name);
    }

    fn name(&mut self, track: Track, what: &str, name: &str) {
        let name = Value::from(name);
        self.event(track, format_args!(r#""ph":"M","name":"{what}","args":{{"name":{name}}}"#));
    }

    // The names of charts and states are identifiers, which JSON takes as they are.
    pub fn begin(&mut self, track: Track, chart: &str, state: &str) {
        self.slice(track, 'B', chart, state);
    }

    pub fn end(&mut self, track: Track, chart: &str, state: &str) {
        self.slice(track, 'E', chart, state);
    }

    fn slice(&mut self, track: Track, phase: char, chart: &str, state: &str) {
        let time = self.microseconds;
        self.event(
            track,
            format_args!(r#""ph":"{phase}","ts":{time},"cat":"{chart}","name":"{state}""#),
        );
    }

    /// Begins or ends a slice of any name. One with an id need not nest with the others.
    #[cfg(feature = "process")]
    pub fn mark(&mut self, track: Track, is_start: bool, name: &str, id: Option<u32>) {
        let (time, name) = (self.microseconds, Value::from(name));
        let kind = match id {
            None => format!(r#""ph":"{}","cat":"process""#, if is_start { 'B' } else { 'E' }),
            Some(id) => format!(
                r#""ph":"{}","cat":"request","id2":{{"local":"{id}"}}"#,
                if is_start { 'b' } else { 'e' }
            ),
        };
        self.event(track, format_args!(r#"{kind},"ts":{time},"name":{name}"#));
    }

    /// A quantity has this value from now on.
    #[cfg(feature = "process")]
    pub fn count(&mut self, track: Track, name: &str, value: f64) {
        let (time, name, value) = (self.microseconds, Value::from(name), Value::from(value));
        self.event(
            track,
            format_args!(r#""ph":"C","ts":{time},"name":{name},"args":{{"value":{value}}}"#),
        );
    }

    fn event(&mut self, Track { group, number }: Track, fields: Arguments) {
        let separator = core::mem::replace(&mut self.separator, ",");
        // Given whole lines, the buffer never leaves half an event in the file.
        let line = format!("{separator}\n{{\"pid\":{group},\"tid\":{number},{fields}}}");
        self.write(|writer| writer.write_all(line.as_bytes()));
    }

    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if let Some(Err(error)) = self.writer.as_mut().map(|writer| write(writer)) {
            let text = format!("cannot write the timeline: {error}");
            self.writer = None;
            self.outcome = Err(io::Error::new(error.kind(), text));
        }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.write(|writer| writer.write_all(b"\n]\n").and_then(|()| writer.flush()));
        self.writer = None;
        core::mem::replace(&mut self.outcome, Ok(()))
    }
}
