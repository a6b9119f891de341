//! `#[shuffle] every`: agents take turns in a fresh random order, on the multiples of their period.

use std::collections::BTreeMap;
use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

/// Who has acted, and when.
type Log = Vec<(f64, u32)>;

enum Order {
    Rest,
    Resume,
    Restart,
}

#[derive(Agent)]
#[agent(world = Log, message = Order)]
struct Player {
    number: u32,
    period: f64,
}

fn note(cx: &mut Cx<impl Agent<World = Log>>, number: u32) {
    let now = cx.now();
    cx.world_mut().push((now, number));
}

statechart! {
    chart Game for Player {
        initial Playing;
        onMessage(Order::Rest) => Resting;
        onMessage(Order::Resume) => Playing;
        onMessage(Order::Restart) => reenter(Playing);
        state Playing { #[shuffle] every(self.period) { note(cx, self.number); } }
        state Resting;
    }
}

fn game(seed: u64, periods: &[f64]) -> (Model<Log>, Vec<AgentId<Player>>) {
    let mut model = Model::with_seed(Log::new(), seed);
    let add = |(number, &period)| model.add(Player { number, period }, Game::CHART);
    let players = (0..).zip(periods).map(add).collect();
    (model, players)
}

fn times_of(model: &Model<Log>, number: u32) -> Vec<f64> {
    model.world().iter().filter(|turn| turn.1 == number).map(|turn| turn.0).collect()
}

#[test]
fn every_order_is_as_likely_as_another_whatever_the_last_was() {
    let (mut model, _) = game(1, &[1.0; 3]);
    model.run_until(36_001.0).unwrap();
    let orders: Vec<Vec<u32>> =
        model.world().chunks(3).map(|round| round.iter().map(|turn| turn.1).collect()).collect();
    let mut pairs = BTreeMap::new();
    orders.windows(2).for_each(|pair| *pairs.entry(pair).or_insert(0) += 1);
    assert_eq!(pairs.len(), 36);
    assert!(pairs.values().all(|count| (870..1130).contains(count)), "{pairs:?}");
}

#[test]
fn so_it_is_among_six_of_whom_four_are_drawn_at_once() {
    let (mut model, _) = game(1, &[1.0; 6]);
    model.run_until(72_000.0).unwrap();
    let (mut counts, mut last) = (BTreeMap::new(), vec![0, 1, 2, 3, 4, 5]);
    for round in model.world().chunks(6) {
        let order: Vec<u32> = round.iter().map(|turn| turn.1).collect();
        let moves: Vec<_> = order.iter().map(|one| last.iter().position(|it| it == one)).collect();
        *counts.entry(moves).or_insert(0) += 1;
        last = order;
    }
    assert_eq!(counts.len(), 720);
    // Five standard deviations.
    assert!(counts.values().all(|count| (50..150).contains(count)), "{counts:?}");
}

#[test]
fn the_order_follows_from_the_seed_alone() {
    let run = |seed, is_plain| {
        let (mut model, _) = game(seed, &[1.0; 20]);
        if is_plain {
            model.avoid_short_cuts();
            model.run_until(2.5).unwrap();
        }
        model.run_until(5.0).unwrap();
        model.world().clone()
    };
    assert_eq!(run(1, false), run(1, true));
    assert_ne!(run(1, false), run(2, false));
}

#[test]
fn an_agent_first_acts_at_the_multiple_after_it_was_armed() {
    let (mut model, players) = game(1, &[2.0; 4]);
    let [_, early, on_the_dot, restarted] = players[..] else { unreachable!() };
    model.with(|cx| [early, on_the_dot].map(|player| cx.send(player, Order::Rest)));
    model.schedule(1.9, move |cx| cx.send(early, Order::Resume));
    // These come before the rounds of their instants.
    model.schedule(2.0, move |cx| cx.send(on_the_dot, Order::Resume));
    model.schedule(4.0, move |cx| cx.send(restarted, Order::Restart));
    model.schedule(5.0, move |cx| (0..100).for_each(|_| cx.send(restarted, Order::Restart)));
    model.run_until(6.0).unwrap();
    let times = [0, 1, 2, 3].map(|number| times_of(&model, number));
    assert_eq!(times, [&[2.0, 4.0, 6.0][..], &[2.0, 4.0, 6.0], &[4.0, 6.0], &[2.0, 6.0]]);
}

#[test]
fn a_period_may_be_a_decimal_may_change_and_may_be_never() {
    let (mut model, players) = game(1, &[0.1, 0.25, f64::INFINITY]);
    model.run_until(0.3).unwrap();
    model.agent_mut(players[0]).unwrap().period = 0.25;
    model.agent_mut(players[1]).unwrap().period = f64::INFINITY;
    model.run_until(1.0).unwrap();
    assert_eq!(times_of(&model, 0), [0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1.0]);
    assert_eq!(times_of(&model, 1), [0.25, 0.5]);
    assert!(times_of(&model, 2).is_empty());
}

#[test]
fn a_round_that_everybody_has_left_does_not_move_the_clock() {
    let (mut model, players) = game(1, &[10.0; 3]);
    model.schedule(25.0, move |cx| {
        cx.send(players[0], Order::Rest);
        cx.stop(players[1]);
        cx.despawn(players[2]);
    });
    model.run().unwrap();
    assert_eq!((model.now(), model.world().len()), (25.0, 6));
}

#[test]
fn a_bad_period_is_an_error() {
    for period in [0.0, -1.0, f64::NAN] {
        let error = game(1, &[period]).0.run_until(1.0).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::BadPeriod(_)), "{error}");
    }
    let (mut model, _) = game(1, &[]);
    model.run_until(1.0).unwrap();
    model.add(Player { number: 0, period: 1e-300 }, Game::CHART);
    assert!(model.error().unwrap().to_string().contains("1e-300, which is too short"));
}

#[test]
fn a_turns_messages_and_despawns_finish_before_the_next_turn() {
    statechart! {
        chart Duel for Player {
            initial Standing;
            onMessage(_) { note(cx, 1000); }
            state Standing {
                #[shuffle] every(1.0) {
                    if let Some(victim) = cx.pick_other() {
                        note(cx, self.number);
                        cx.send(victim, Order::Rest);
                        cx.despawn(victim);
                    }
                }
            }
        }
    }
    let mut model = Model::new(Log::new());
    (0..200).for_each(|number| _ = model.add(Player { number, period: 1.0 }, Duel::CHART));
    model.run_until(50.0).unwrap();
    assert_eq!((model.count(Duel::Standing), model.dead_letters()), (1, 0));
    assert_eq!(model.world().len(), 2 * 199);
    assert!(model.world().chunks(2).all(|shot| shot[0].1 < 1000 && shot[1].1 == 1000));
}

#[test]
fn one_that_is_spawned_in_a_round_waits_for_the_next_even_in_the_slot_of_a_member() {
    statechart! {
        chart Relay for Player {
            initial Running;
            ignore(_);
            state Running {
                #[shuffle] every(1.0) {
                    note(cx, self.number);
                    cx.spawn(Player { number: self.number + 1, period: 1.0 }, Relay::CHART);
                    cx.despawn(cx.me());
                }
            }
        }
    }
    let mut model = Model::new(Log::new());
    (0..50).for_each(|_| _ = model.add(Player { number: 1, period: 1.0 }, Relay::CHART));
    model.run_until(4.0).unwrap();
    let expected: Log = (1..=4).flat_map(|round| [(round.into(), round); 50]).collect();
    assert_eq!(*model.world(), expected);
}

#[test]
fn charts_take_their_rounds_in_the_order_in_which_they_were_first_added() {
    statechart! {
        chart Referee for Player {
            initial Watching;
            ignore(_);
            state Watching { #[shuffle] every(2.0) { note(cx, self.number); } }
        }
    }
    let (mut model, players) = game(1, &[1.0]);
    model.add(Player { number: 9, period: 0.0 }, Referee::CHART);
    model.schedule(2.5, move |cx| cx.despawn(players[0]));
    model.schedule(3.5, |cx| _ = cx.spawn(Player { number: 1, period: 1.0 }, Game::CHART));
    model.run_until(4.0).unwrap();
    assert_eq!(*model.world(), [(1.0, 0), (2.0, 0), (2.0, 9), (4.0, 1), (4.0, 9)]);
}

#[test]
fn states_of_one_chart_share_a_round_and_a_transition_gives_no_second_turn() {
    statechart! {
        chart Blink for Player {
            initial Even;
            onMessage(_) => Odd;
            state Even { #[shuffle] every(1.0) { note(cx, self.number); transitionTo(Odd); } }
            state Odd { #[shuffle] every(1.0) { note(cx, self.number); transitionTo(Even); } }
        }
    }
    let mut model = Model::new(Log::new());
    let pair = [0, 1].map(|number| model.add(Player { number, period: 1.0 }, Blink::CHART));
    model.with(|cx| cx.send(pair[1], Order::Rest));
    model.run_until(400.0).unwrap();
    assert_eq!(times_of(&model, 0), (1..=400).map(f64::from).collect::<Vec<_>>());
    assert_eq!(times_of(&model, 0), times_of(&model, 1));
    let firsts = model.world().chunks(4).filter(|two_rounds| two_rounds[0].1 == 0).count();
    assert!((70..130).contains(&firsts), "{firsts}");
}

#[test]
fn each_turn_has_its_own_draws_which_other_agents_do_not_shift() {
    statechart! {
        chart Gamble for Player {
            initial Rolling;
            ignore(_);
            state Rolling {
                #[shuffle] every(1.0) {
                    let roll = cx.uniform(0.0, 1.0);
                    cx.world_mut().push((roll, self.number));
                }
            }
        }
    }
    let rolls = |players| {
        let mut model = Model::new(Log::new());
        (0..players)
            .for_each(|number| _ = model.add(Player { number, period: 1.0 }, Gamble::CHART));
        model.run_until(1000.0).unwrap();
        [0, 1].map(|number| times_of(&model, number))
    };
    let [first, second] = rolls(2);
    assert_eq!(rolls(5), [first.clone(), second.clone()]);
    let mean = first.iter().zip(&second).map(|(one, other)| one * other).sum::<f64>() / 1000.0;
    assert!((0.22..0.28).contains(&mean), "{mean}");
}

#[test]
fn reseeding_changes_the_draws_of_those_that_are_already_in_a_round() {
    statechart! {
        chart Dice for Player {
            initial Throwing;
            ignore(_);
            state Throwing {
                onMessage(Order::Restart) => reenter(Throwing);
                #[shuffle] every(self.period) {
                    let draw = cx.uniform(0.0, 1.0);
                    cx.world_mut().push((draw, self.number));
                }
            }
        }
    }
    let run = |future| {
        let mut model = Model::new(Log::new());
        let players =
            [0, 1, 2].map(|number| model.add(Player { number, period: 1.0 }, Dice::CHART));
        model.run_until(2.5).unwrap();
        model.with(|cx| cx.send(players[0], Order::Restart));
        model.world_mut().clear();
        model.reseed(future);
        model.run_until(5.0).unwrap();
        model.world().clone()
    };
    let (one, other) = (run(1), run(2));
    assert_eq!((one.len(), other.len(), &one), (9, 9, &run(1)));
    assert!(one.iter().all(|draw| !other.contains(draw)), "{one:?} {other:?}");
}

#[test]
fn a_round_comes_between_the_set_up_and_timeouts_whatever_other_rounds_there_are() {
    statechart! {
        chart Brief for Player {
            initial Playing;
            ignore(_);
            state Playing {
                onTimeout(3.0) => Out;
                #[shuffle] every(self.period) { note(cx, self.number); }
            }
            final Out;
        }
    }
    for others in [&[][..], &[3.0], &[0.5]] {
        let (mut model, _) = game(1, others);
        model.add(Player { number: 7, period: 1.0 }, Brief::CHART);
        model.schedule(3.0, |cx| cx.world_mut().push((0.0, 7)));
        model.run_until(5.0).unwrap();
        assert_eq!(times_of(&model, 7), [1.0, 2.0, 0.0, 3.0], "{others:?}");
    }
    let mut machine = Machine::<Brief>::with_world(Player { number: 7, period: 1.0 }, Log::new());
    machine.start().unwrap();
    machine.advance(Duration::from_secs(5)).unwrap();
    assert_eq!(*machine.world(), [(1.0, 7), (2.0, 7), (3.0, 7)]);
}

#[test]
fn in_a_machine_it_fires_on_the_multiples_of_its_period() {
    let mut machine = Machine::<Game>::with_world(Player { number: 0, period: 0.4 }, Log::new());
    machine.start().unwrap();
    for (millis, order) in [(500, Order::Restart), (400, Order::Rest), (700, Order::Resume)] {
        machine.advance(Duration::from_millis(millis)).unwrap();
        machine.send(order).unwrap();
    }
    machine.advance(Duration::from_millis(800)).unwrap();
    assert_eq!(*machine.world(), [(0.4, 0), (0.8, 0), (2.0, 0), (2.4, 0)]);
}

#[test]
fn one_that_is_armed_and_disarmed_as_its_round_falls_due_gets_no_turn() {
    let (mut model, players) = game(1, &[1.0; 30]);
    model.schedule(1.0, move |cx| {
        players[10..].iter().for_each(|&player| {
            [Order::Restart, Order::Rest].into_iter().for_each(|order| cx.send(player, order))
        });
    });
    model.run_until(3.0).unwrap();
    assert_eq!(model.world().len(), 3 * 10);
}

#[test]
fn a_despawned_agent_is_uncounted_and_observed_like_any_other() {
    for is_observed in [false, true] {
        let (mut model, players) = game(1, &[1.0; 30]);
        let stops = std::rc::Rc::new(std::cell::Cell::new(0));
        let counted = stops.clone();
        if is_observed {
            model.observe_all::<Player>(move |event| {
                counted.update(|stops| stops + u32::from(event.change == Change::Stopped))
            });
        }
        model.schedule(1.5, move |cx| players[10..].iter().for_each(|&player| cx.despawn(player)));
        model.run_until(3.0).unwrap();
        assert_eq!((model.world().len(), model.count(Game::Playing)), (30 + 2 * 10, 10));
        assert_eq!(stops.get(), if is_observed { 20 } else { 0 });
    }
}

#[test]
fn agents_of_several_types_with_one_generic_chart_are_shuffled_together() {
    #[derive(Agent)]
    #[agent(world = Log)]
    struct Team<const N: u32>;

    statechart! {
        chart League<const N: u32> for Team<N> {
            initial Playing;
            state Playing { #[shuffle] every(1.0) { note(cx, N); } }
        }
    }
    let mut model = Model::new(Log::new());
    model.add(Team::<0>, League::CHART);
    model.add(Team::<1>, League::CHART);
    model.run_until(200.0).unwrap();
    assert_eq!((times_of(&model, 0).len(), times_of(&model, 1).len()), (200, 200));
    assert!((70..130).contains(&model.world().chunks(2).filter(|round| round[0].1 == 0).count()));
}

#[test]
fn periods_that_tie_share_a_round() {
    #[derive(Agent)]
    #[agent(world = Vec<f64>)]
    struct Grazer(f64);

    statechart! {
        chart Graze for Grazer {
            initial Grazing;
            state Grazing { #[shuffle] every(self.0) { cx.world_mut().push(self.0); } }
        }
    }

    let mut model = Model::new(Vec::new());
    for period in [0.3, 0.1 + 0.2] {
        model.add(Grazer(period), Graze::CHART);
    }
    model.run_until(300.0).unwrap();
    let (rounds, []) = model.world().as_chunks::<2>() else { panic!("a turn is missing") };
    assert!(rounds.len() == 1000 && rounds.iter().all(|[first, second]| first != second));
    let shorter_first = rounds.iter().filter(|[first, second]| first < second).count();
    assert!((430..570).contains(&shorter_first), "{shorter_first}");
}
