//! Going off shift and coming back.

use super::{Desk, customer, starts};
use crate::processes::{lines, model};

#[test]
fn a_waiter_starts_when_the_resource_is_both_free_and_on_shift() {
    for (back, expected) in [(3.0, "5 waiter"), (5.0, "5 waiter"), (8.0, "8 waiter")] {
        let mut model = model();
        let desk = model.add_resource(Desk, None, 1);
        customer(&mut model, "first", (0.0, 5.0), desk, 1);
        customer(&mut model, "waiter", (1.0, 1.0), desk, 1);
        model.schedule(2.0, move |cx| cx.resource(desk).go_off_shift());
        model.schedule(back, move |cx| cx.resource(desk).go_on_shift());
        assert_eq!(starts(model), ["0 first", expected]);
    }
}

#[test]
fn jobs_in_hand_finish_off_shift() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 3);
    for (name, service) in [("a", 5.0), ("b", 6.0), ("c", 7.0), ("waiter", 1.0)] {
        customer(&mut model, name, (0.0, service), desk, 1);
    }
    model.schedule(4.0, move |cx| cx.resource(desk).go_off_shift());
    model.schedule(9.0, move |cx| cx.resource(desk).go_on_shift());
    model.run_until(5.5).unwrap();
    let state = model.resource(desk);
    assert_eq!(
        (state.is_off_shift(), state.capacity(), state.busy(), state.queue_len()),
        (true, 3, 2, 1)
    );
    let expected = ["5 a ends", "6 b ends", "7 c ends", "9 waiter starts", "10 waiter ends"];
    assert_eq!(lines(model)[3..], expected);
}

#[test]
fn changing_shift_twice_is_the_same_as_once() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.resource(desk).go_off_shift();
    model.resource(desk).go_off_shift();
    customer(&mut model, "a", (0.0, 2.0), desk, 1);
    customer(&mut model, "b", (0.0, 2.0), desk, 1);
    for time in [1.0, 1.5] {
        model.schedule(time, move |cx| cx.resource(desk).go_on_shift());
    }
    assert_eq!(starts(model), ["1 a", "3 b"]);
}
