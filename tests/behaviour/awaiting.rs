//! `onAwait`, of futures in a machine and of processes in a model.

use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use statechart::prelude::*;
use tokio::sync::oneshot;

use crate::probe::*;

#[derive(Agent, Default)]
struct Caller {
    lines: Vec<oneshot::Sender<u32>>,
    answers: Vec<u32>,
}

impl Caller {
    fn call(&mut self) -> oneshot::Receiver<u32> {
        let (line, reply) = oneshot::channel();
        self.lines.push(line);
        reply
    }
}

statechart! {
    chart Call for Caller {
        initial Asking;
        state Asking {
            onAwait(reply = self.call()) {
                self.answers.extend(reply.ok());
                transitionTo(Answered);
            }
            onTimeout(5) => reenter(Asking);
        }
        final Answered;
    }
}

fn poll<C: statechart::Chart>(machine: &mut Machine<C>) -> Poll<()> {
    machine.poll(&mut Context::from_waker(Waker::noop())).map(Result::unwrap)
}

#[test]
fn a_future_is_dropped_with_its_state_so_that_no_late_reply_arrives() {
    let mut call = Machine::<Call>::new(Caller::default());
    call.start().unwrap();
    assert_eq!(poll(&mut call), Poll::Pending);
    call.advance(Duration::from_secs(5)).unwrap();
    assert_eq!(call.agent_mut().lines.remove(0).send(1), Err(1));
    call.agent_mut().lines.remove(0).send(2).unwrap();
    assert!(call.is_awaiting());
    let mut call = std::thread::spawn(move || call).join().unwrap();
    assert_eq!(poll(&mut call), Poll::Ready(()));
    assert_eq!((call.state(), &call.agent().answers[..]), (Some(Call::Answered), &[2][..]));
    assert!(!call.is_awaiting());
}

#[test]
fn of_two_futures_that_end_together_the_second_is_dropped_if_the_first_leaves() {
    statechart! {
        chart Race for Probe {
            initial Racing;
            ignore(_);
            state Racing {
                #[local]
                onAwait(one = async { Rc::new(1) }) { self.count += *one; transitionTo(Resting); }
                onAwait((ten, _) = async { (10, ()) }) { self.count += ten; }
            }
            state Resting { onAwait(async {}) => Over; }
            final Over;
        }
    }
    let mut race = Machine::<Race>::new(Probe::default());
    race.start().unwrap();
    assert_eq!((poll(&mut race), race.agent().count), (Poll::Ready(()), 1));
    assert_eq!((poll(&mut race), race.state()), (Poll::Ready(()), Some(Race::Over)));
    assert_eq!(poll(&mut race), Poll::Pending);
}

#[test]
fn a_model_refuses_a_future_that_is_not_its_own() {
    let mut model = Model::new(());
    model.add(Caller::default(), Call::CHART);
    let error = model.run_until(1.0).unwrap_err();
    assert!(error.to_string().contains("Call::Asking: `onAwait` was given a future"), "{error}");
}

#[cfg(feature = "process")]
mod processes {
    use super::*;

    struct Farewell<'p>(&'p Process<Lab>);

    impl Drop for Farewell<'_> {
        fn drop(&mut self) {
            self.0.with(|cx| say(cx, "dropped"));
        }
    }

    statechart! {
        chart Errand for Probe {
            initial Away;
            ignore(_);
            state Away {
                onEntry { self.count += 1; }
                onAwait(arrived = {
                    let length = 10.0 * f64::from(self.count);
                    async move |p| {
                        let _farewell = Farewell(p);
                        p.delay(length).await;
                        p.now()
                    }
                }) {
                    say(cx, arrived.round());
                    transitionTo(Home);
                }
                onMessage(Go) => reenter(Away);
                onMessage(Back) => Home;
            }
            state Home;
        }
    }

    #[test]
    fn a_process_gives_its_result_and_is_cancelled_with_its_state() {
        let (mut model, id) = solo(Errand::CHART);
        model.schedule(4.0, move |cx| cx.send(id, Go));
        let trace = trace_until(&mut model, 100.0);
        assert_eq!(trace, ["0: +Away", "4: -Away +Away dropped", "24: dropped 24 -Away +Home"]);
    }

    #[test]
    fn a_process_is_cancelled_before_its_start_by_a_stop_a_despawn_and_the_finish() {
        let (mut model, [early, stopped, despawned, _]) = crowd(Errand::CHART);
        model.schedule(1.0, move |cx| [Go, Back].into_iter().for_each(|it| cx.send(early, it)));
        model.schedule(2.0, move |cx| cx.stop(stopped));
        model.schedule(3.0, move |cx| cx.despawn(despawned));
        model.run_until(4.0).unwrap();
        model.finish().unwrap();
        assert_eq!(model.world().trace(), ["1: dropped", "2: dropped", "3: dropped", "4: dropped"]);
    }

    #[test]
    fn a_machine_refuses_a_process() {
        let error = Machine::<Errand>::new(Probe::default()).start().unwrap_err();
        assert!(error.to_string().contains("awaiting a process needs a `Model`"), "{error}");
    }

    #[test]
    fn a_process_waits_for_a_signal_and_may_be_written_with_cx() {
        statechart! {
            chart Listen for Probe {
                initial Listening;
                ignore(_);
                state Listening {
                    onAwait(cx.process(async |p| p.signal(BELL).await)) => Heard;
                }
                state Heard;
            }
        }
        let (mut model, _) = solo(Listen::CHART);
        model.schedule(3.0, |cx| cx.fire(BELL));
        assert_eq!(trace_until(&mut model, 9.0), ["0: +Listening", "3: -Listening +Heard"]);
    }
}

#[cfg(feature = "tokio")]
mod in_real_time {
    use tokio::sync::mpsc;
    use tokio::time::{Instant, sleep, timeout};

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[derive(Agent)]
    #[agent(message = u32, output = (&'static str, f64))]
    struct Oven;

    statechart! {
        chart Bake for Oven {
            initial Idle;
            defer(_);
            state Idle {
                onMessage(0) { cx.emit(("last", cx.now())); cx.fail("out of order"); }
                onMessage(seconds) => Baking(seconds);
            }
            state Baking(seconds: u32) {
                onAwait(sleep(SECOND * *seconds)) { cx.emit(("baked", cx.now())); transitionTo(Idle); }
                onTimeout(10) { cx.emit(("burnt", cx.now())); transitionTo(Ruined); }
            }
            final Ruined;
        }
    }

    /// Sends the orders at one second, and closes the channel.
    async fn bake(orders: &[u32]) -> (Result<(), Error>, Vec<(&'static str, f64)>) {
        let (sender, mut inbox) = mpsc::channel(8);
        let oven = tokio::spawn(async move {
            let mut outputs = Vec::new();
            let result = Bake::machine(Oven).drive(&mut inbox, |it| outputs.push(it)).await;
            (result, outputs)
        });
        sleep(SECOND).await;
        orders.iter().for_each(|&it| sender.try_send(it).unwrap());
        drop(sender);
        oven.await.unwrap()
    }

    #[tokio::test(start_paused = true)]
    async fn messages_futures_and_timeouts_come_at_their_times() {
        let (result, outputs) = bake(&[3, 4, 60, 1]).await;
        result.unwrap();
        assert_eq!(outputs, [("baked", 4.0), ("baked", 8.0), ("burnt", 18.0)]);
    }

    #[tokio::test(start_paused = true)]
    async fn it_ends_when_nothing_more_can_happen_and_gives_its_outputs_before_an_error() {
        let began = Instant::now();
        assert!(bake(&[2]).await.0.is_ok() && began.elapsed() == SECOND * 3);
        let (result, outputs) = bake(&[0]).await;
        assert_eq!((result.is_err(), outputs), (true, vec![("last", 1.0)]));
    }

    #[tokio::test(start_paused = true)]
    async fn a_drive_that_is_dropped_can_be_taken_up_again() {
        let ((sender, mut inbox), mut oven) = (mpsc::unbounded_channel(), Bake::machine(Oven));
        sender.send(5).unwrap();
        drop(sender);
        assert!(timeout(SECOND, oven.drive(&mut inbox, drop)).await.is_err());
        oven.drive(&mut inbox, drop).await.unwrap();
        assert_eq!(oven.state(), Some(Bake::Idle));
    }

    #[tokio::test(start_paused = true)]
    async fn a_message_that_comes_as_the_chart_ends_stays_in_the_channel() {
        statechart! {
            chart Warm for Oven {
                initial Warming;
                ignore(_);
                state Warming { onMessage(0) => Cooling; onTimeout(5) => Off; }
                state Cooling { onAwait(sleep(SECOND * 5)) => Off; }
                final Off;
            }
        }
        for first in [0, 1] {
            let ((sender, mut inbox), mut oven) = (mpsc::unbounded_channel(), Warm::machine(Oven));
            sender.send(first).unwrap();
            let late = async {
                sleep(SECOND * 5).await;
                sender.send(7).unwrap();
            };
            tokio::join!(biased; late, oven.drive(&mut inbox, drop)).1.unwrap();
            assert_eq!((oven.state(), inbox.try_recv()), (Some(Warm::Off), Ok(7)));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn outputs_do_not_pile_up_between_the_ticks_of_the_executors_clock() {
        #[derive(Agent)]
        #[agent(message = (), output = (), outputs = 1)]
        struct Stepper;

        statechart! {
            chart Turn for Stepper {
                initial Turning;
                ignore(_);
                state Turning {
                    every(Duration::from_micros(100)) { cx.emit(()); }
                    onTimeout(Duration::from_micros(5_050)) => Turned;
                }
                final Turned;
            }
        }
        let ((_sender, mut inbox), mut steps) = (mpsc::unbounded_channel(), 0);
        Turn::machine(Stepper).drive(&mut inbox, |()| steps += 1).await.unwrap();
        assert_eq!(steps, 50);
    }
}

#[test]
fn a_state_that_is_left_at_the_instant_of_a_received_message_does_not_lose_it() {
    #[derive(Agent)]
    #[agent(message = u32)]
    struct Inbox;

    #[derive(Agent)]
    struct Reader {
        inbox: AgentId<Inbox>,
        read: Option<u32>,
    }

    statechart! {
        chart Read for Reader {
            initial Waiting;
            state Waiting {
                onAwait(letter = {
                    let inbox = self.inbox;
                    async move |p| p.receive(inbox, |_| true).await
                }) { self.read = Some(letter); }
                onTimeout(5.0) => Gone;
            }
            final Gone;
        }
    }

    let mut model = Model::new(());
    let inbox = model.add(Inbox, None);
    let reader = model.add(Reader { inbox, read: None }, Read::CHART);
    model.schedule(5.0, move |cx| cx.send(inbox, 3));
    model.run().unwrap();
    assert_eq!((model.agent(reader).unwrap().read, model.mailbox_len(inbox)), (Some(3), 0));
}
