//! Prints WARNs, each kind once.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::ProgressBar;
use tracing::callsite::Identifier;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber, span};

use super::messages::say;
use crate::experiment::replication::Job;
use crate::experiment::threads::has_subscriber;

/// How many different warnings are printed from one place in the code.
const MOST_VARIANTS: usize = 5;

thread_local! {
    /// What this thread is running.
    pub(super) static JOB: Cell<Option<Job>> = const { Cell::new(None) };
}

pub(super) struct Warnings {
    bar: ProgressBar,
    scenarios: Vec<String>,
    sources: Mutex<Vec<Source>>,
}

/// One place in the code that warns.
struct Source {
    callsite: Identifier,
    message: String,
    printed: BTreeSet<String>,
    left_out: u64,
}

#[derive(Default)]
struct Fields {
    message: String,
    /// What tells one kind of warning from another.
    details: String,
    /// When and to whom, which does not.
    occasion: String,
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        match field.name() {
            "message" => self.message = format!("{value:?}"),
            name @ ("time" | "agent") => self.occasion += &format!(" {name}={value:?}"),
            name => self.details += &format!(" {name}={value:?}"),
        }
    }
}

impl Warnings {
    pub fn new(bar: ProgressBar, scenarios: Vec<String>) -> Arc<Self> {
        Arc::new(Self { bar, scenarios, sources: Mutex::default() })
    }

    /// A program that has set a subscriber of its own keeps it, and any other can set one later.
    pub fn print_during<T>(self: &Arc<Self>, run: impl FnOnce() -> T) -> T {
        if has_subscriber() { run() } else { tracing::subscriber::with_default(self.clone(), run) }
    }

    fn sources(&self) -> MutexGuard<'_, Vec<Source>> {
        self.sources.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn say_how_many_were_left_out(&self) {
        for source in self.sources().iter().filter(|source| source.left_out > 0) {
            say(format!("WARN {} more like: {}", source.left_out, source.message));
        }
    }

    fn is_new(&self, callsite: Identifier, fields: &Fields) -> bool {
        let mut sources = self.sources();
        let known = sources.iter().position(|source| source.callsite == callsite);
        let place = known.unwrap_or_else(|| {
            let message = fields.message.clone();
            sources.push(Source { callsite, message, printed: BTreeSet::new(), left_out: 0 });
            sources.len() - 1
        });
        let source = &mut sources[place];
        let is_new = source.printed.len() < MOST_VARIANTS
            && source.printed.insert(format!("{}{}", fields.message, fields.details));
        source.left_out += u64::from(!is_new);
        is_new
    }
}

impl Subscriber for Warnings {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= Level::WARN
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::WARN)
    }

    fn event(&self, event: &Event<'_>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        if !self.is_new(event.metadata().callsite(), &fields) {
            return;
        }
        let origin = JOB.get().and_then(|job| {
            let scenario = self.scenarios.get(job.scenario)?;
            Some(format!(" (scenario `{scenario}`, replication {})", job.replication))
        });
        let Fields { message, details, occasion } = fields;
        let (level, origin) = (event.metadata().level(), origin.unwrap_or_default());
        self.bar.suspend(|| say(format!("{level} {message}{details}{occasion}{origin}")));
    }

    // No span is enabled.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
