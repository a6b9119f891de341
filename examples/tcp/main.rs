//! One chart of TCP's states runs in a machine, as it would in a network stack, and at both ends of
//! a simulated link that loses segments.
//!
//! `cargo run --example tcp`, or to watch one connection, add `-- --replay tcp.html`

mod chart;

use std::time::Duration;

use chart::{Endpoint, Input, Segment, Tcp};
use statechart::prelude::*;

const SECOND: Duration = Duration::from_secs(1);
const CONNECTIONS: u64 = 1000;

/// What the two users call, and at which second.
type Calls = [[(f64, Input); 2]; 2];

const CLIENT_AND_SERVER: Calls =
    [[(1.0, Input::Connect), (100.0, Input::Close)], [(0.0, Input::Listen), (200.0, Input::Close)]];

/// Its world counts the segments that are sent.
fn link(calls: Calls, loss: f64, seed: u64) -> Model<u32> {
    let mut model = Model::with_seed(0, seed);
    model.set_time_unit(SECOND);
    let ends = calls.map(|calls| {
        let end = model.add(Endpoint, Tcp::CHART);
        for (time, call) in calls {
            model.schedule(time, move |cx| cx.send(end, call));
        }
        end
    });
    model.route::<Endpoint>(move |cx, from, segment| {
        *cx.world_mut() += 1;
        if !cx.chance(loss) {
            let to = ends[usize::from(from == ends[0])];
            cx.send_after(cx.uniform(0.02, 0.08), to, Input::Arrived(segment));
        }
    });
    model
}

fn show(end: &mut Machine<Tcp>, event: &str) {
    let sent: Vec<_> = end.outputs().collect();
    println!(
        "{:>4} s  {event:<18} {:<17} sends {sent:?}",
        end.now().as_secs(),
        end.state().unwrap()
    );
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if let Some(path) = std::env::args().skip_while(|word| word != "--replay").nth(1) {
        let mut model = link(CLIENT_AND_SERVER, 0.3, 1);
        model.begin_replay(Replay::new("TCP over a link that loses 30% of its segments"))?;
        model.run()?;
        return Ok(model.end_replay().save(path)?);
    }

    let mut client = Machine::<Tcp>::new(Endpoint);
    client.start()?;
    let [syn_ack, fin_ack] = [Segment::SynAck, Segment::FinAck].map(Input::Arrived);
    for input in
        [Some(Input::Connect), None, Some(syn_ack), Some(Input::Close), Some(fin_ack), None]
    {
        match (input, client.next_deadline()) {
            (Some(input), _) => client.send(input)?,
            (None, Some(deadline)) => client.advance(deadline - client.now())?,
            (None, None) => {}
        }
        show(&mut client, &input.map_or("timeout".into(), |input| format!("{input:?}")));
    }

    println!("\nloss  segments  ends left open");
    for loss in [0.0, 0.1, 0.3, 0.5] {
        let (mut segments, mut open) = (0, 0);
        for seed in 0..CONNECTIONS {
            let mut model = link(CLIENT_AND_SERVER, loss, seed);
            model.run_until(3600.0)?;
            segments += model.world();
            open += 2 - model.count(Tcp::Closed);
        }
        let mean = f64::from(segments) / CONNECTIONS as f64;
        println!("{loss:4.1}  {mean:8.1}  {open} of {}", 2 * CONNECTIONS);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use statechart::Coverage;
    use statechart::check::{Check, Link, Times};

    use super::*;

    #[test]
    fn without_loss_three_segments_open_and_four_close() {
        let mut model = link(CLIENT_AND_SERVER, 0.0, 1);
        model.run_until(50.0).unwrap();
        assert_eq!((model.count(Tcp::Established), *model.world()), (2, 3));
        model.run_until(440.0).unwrap();
        assert_eq!((model.count(Tcp::TimeWait), model.count(Tcp::Closed)), (1, 1));
        model.run_until(441.0).unwrap();
        assert_eq!((model.count(Tcp::Closed), *model.world()), (2, 7));
    }

    #[test]
    fn an_unanswered_syn_is_sent_six_times_and_given_up_after_63_seconds() {
        let mut client = Machine::<Tcp>::new(Endpoint);
        client.start().unwrap();
        client.send(Input::Connect).unwrap();
        client.advance(SECOND * 62).unwrap();
        assert_eq!(client.next_deadline(), Some(SECOND * 63));
        client.advance(SECOND).unwrap();
        assert_eq!(client.state(), Some(Tcp::Closed));
        assert!(client.outputs().eq([Segment::Syn; 6]));
    }

    #[test]
    fn both_ends_can_close_from_every_state() {
        let mut check = Check::new((), Link::in_order(1).with_loss());
        let ends = [(); 2].map(|()| check.add::<Tcp>(Endpoint));
        check.route::<Endpoint>(move |cx, from, segment| {
            cx.send(ends[usize::from(from == ends[0])], Input::Arrived(segment));
        });
        for end in ends {
            check.may_send(end, Input::Listen, Times::Once);
            check.may_send(end, Input::Connect, Times::Once);
            check.may_send(end, Input::Close, Times::Forever);
        }
        check.can_always_reach("both ends closed", |state| state.count(Tcp::Closed) == 2);
        check.accept_end(|state| state.count(Tcp::Closed) == 2);
        let pass = check.run().unwrap();
        assert!(pass.coverage()[0].is_complete(), "{pass}");
    }

    #[test]
    fn random_calls_over_a_lossy_link_take_every_edge() {
        let (coverage, mut random) = (Coverage::of::<Tcp>(), fastrand::Rng::with_seed(1));
        for seed in 0..5000 {
            let mut call = |choices: &[Input]| {
                let time = 10_f64.powf(3.0 * random.f64() - 2.0);
                (time, choices[random.usize(..choices.len())])
            };
            let (first, second) = ([Input::Listen, Input::Connect], [Input::Connect, Input::Close]);
            let mut model = link([(); 2].map(|()| [call(&first), call(&second)]), 0.4, seed);
            model.observe_all::<Endpoint>(coverage.observer());
            for end in model.agents::<Endpoint>().map(|(id, _)| id).collect::<Vec<_>>() {
                model.schedule(100.0, move |cx| cx.send(end, Input::Close));
            }
            model.run_until(3600.0).unwrap();
        }
        assert!(coverage.is_complete(), "{coverage}");
    }
}
