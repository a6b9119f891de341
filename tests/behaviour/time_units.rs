//! Delays written as a `Duration` in a model.

use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

use crate::probe::*;

const HOUR: Duration = Duration::from_secs(3600);

statechart! {
    chart Shift for Probe {
        initial Working;
        state Working {
            onEntry { cx.send_after(Some(HOUR * 3), cx.me(), Go); }
            onMessage(_) { say(cx, "lunch"); }
            every(HOUR * 6) { say(cx, "break"); }
            onTimeout(HOUR * 9) => Home;
        }
        final Home { onEntry { say(cx, "home"); } }
    }
}

#[test]
fn a_duration_is_counted_in_the_models_unit() {
    let (mut model, _) = crowd::<1>(Shift::CHART);
    model.set_time_unit(HOUR * 24);
    assert_eq!(trace_until(&mut model, 1.0), ["0.125: lunch", "0.25: break", "0.375: home"]);
}

#[test]
fn a_duration_is_an_error_until_the_model_has_a_unit() {
    let error = crowd::<1>(Shift::CHART).0.run().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NoTimeUnit));
    assert_eq!(error.state(), Some("Working"));
    assert!(error.to_string().contains("set_time_unit"));
}

#[test]
fn a_unit_of_zero_is_an_error() {
    let (mut model, _) = crowd::<1>(Shift::CHART);
    model.set_time_unit(Duration::ZERO);
    assert!(matches!(model.run().unwrap_err().kind(), ErrorKind::BadArgument(_)));
}
