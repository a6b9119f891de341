//! Every state that a model visits is one that a check finds, for random programs of three agents.

use std::collections::BTreeSet;

use statechart::check::{Check, Link};
use statechart::prelude::*;

use super::values;

const ALARM: Signal = Signal::new("alarm");
const BLOCKS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Board {
    is_lit: bool,
    /// How many more deeds may be done, which keeps the states few.
    deeds: u8,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[agent(message = bool, output = bool, world = Board)]
struct Player {
    /// The two deeds of each block.
    program: [[u8; 2]; BLOCKS],
    next: Option<AgentId<Player>>,
    mark: bool,
}

impl Player {
    /// Does a block's deeds, and says whether it may make its transition.
    fn act(&mut self, cx: &mut Cx<Self>, block: usize) -> bool {
        let (next, Some(deeds)) = (self.next.unwrap(), cx.world().deeds.checked_sub(1)) else {
            return false;
        };
        cx.world_mut().deeds = deeds;
        for deed in self.program[block] {
            match deed {
                0 | 1 => cx.world_mut().is_lit ^= true,
                2 | 3 => cx.send(next, self.mark),
                4 => cx.send(cx.pick::<Player>().unwrap(), cx.world().is_lit),
                5 => cx.send_after(cx.draw_delay(|cx| cx.exponential(1.0)), next, true),
                6 => cx.send(cx.me(), false),
                7 => cx.emit(!self.mark),
                8 => cx.fire(ALARM),
                9 => self.mark = cx.chance(0.5),
                10 => self.mark = !cx.agent(next).unwrap().mark,
                11 => self.mark = cx.is_in(next, Game::Left) || cx.count(Game::Out) > 0,
                12 => cx.stop(next),
                _ => cx.start(next),
            }
        }
        true
    }
}

statechart! {
    chart Game for Player {
        initial In;
        parallel In {
            onMessage(false) { if self.act(cx, 0) { transitionTo(Out) } }
            defer(true);
            state Hand {
                initial Left;
                state Left { onTimeout(cx.exponential(1.0)) { if self.act(cx, 1) { transitionTo(Right) } } }
                state Right {
                    onMessage(true) { if self.act(cx, 2) { transitionTo(Left) } }
                    #[resume] onTimeout(self.mark.then_some(0)) { self.act(cx, 7); }
                }
            }
            state Eye {
                initial Shut;
                state Shut { onCondition(cx.world().is_lit) { if self.act(cx, 3) { transitionTo(Open) } } }
                state Open { onSignal(ALARM) { if self.act(cx, 4) { transitionTo(Shut) } } }
            }
        }
        state Out {
            defer(_);
            onRate(f64::from(u8::from(!cx.agent(self.next.unwrap()).unwrap().mark))) {
                if self.act(cx, 5) { transitionTo(deepHistory(In)) }
            }
            onSignal(ALARM) { if self.act(cx, 6) { transitionTo(Gone) } }
        }
        final Gone;
    }
}

fn route(cx: &mut Cx<Outside<Board>>, from: AgentId<Player>, output: bool) {
    if cx.chance(0.7) {
        let delay = cx.draw_delay(|cx| cx.uniform(0.1, 1.0));
        cx.send_after(delay, cx.agent(from).unwrap().next.unwrap(), output ^ cx.world().is_lit);
    }
}

/// A model and a check's state have methods of the same names.
macro_rules! seen {
    ($state:expr, $players:expr) => {{
        let players = $players.map(|(id, player): (_, &Player)| {
            let states = [Game::Left, Game::Right, Game::Shut, Game::Open, Game::Out, Game::Gone];
            // A check drops what reaches a chart that has completed for good.
            let waiting = if $state.is_in(id, Game::Gone) { 0 } else { $state.mailbox_len(id) };
            (player.mark, states.map(|it| $state.is_in(id, it)), $state.is_running(id), waiting)
        });
        ($state.world().clone(), Vec::from_iter(players))
    }};
}

#[test]
fn every_state_of_a_seeded_model_is_found() {
    let (programs, deeds, seeds) = if cfg!(debug_assertions) { (25, 4, 40) } else { (300, 5, 200) };
    let (mut visited_in_all, mut found_in_all) = (0, 0);
    for number in 0..programs {
        let mut random = fastrand::Rng::with_seed(number);
        let players = [(); 3].map(|()| Player {
            program: [(); BLOCKS].map(|()| [(); 2].map(|()| random.u8(..14))),
            next: None,
            mark: random.bool(),
        });
        let board = Board { is_lit: false, deeds };

        let mut check = Check::new(board.clone(), Link::any_order(10));
        let ids = players.clone().map(|player| check.add::<Game>(player));
        (0..3).for_each(|at| check.agent_mut(ids[at]).next = Some(ids[(at + 1) % 3]));
        check.route::<Player>(route);
        let found = BTreeSet::from_iter(values(check, |it| seen!(it, it.agents::<Player>())));

        let mut visited = BTreeSet::new();
        for seed in 0..seeds {
            let mut model = Model::with_seed(board.clone(), seed);
            let ids = players.clone().map(|player| model.add(player, Game::CHART));
            (0..3).for_each(|at| model.agent_mut(ids[at]).unwrap().next = Some(ids[(at + 1) % 3]));
            model.route::<Player>(route);
            for time in 0..60 {
                model.run_until(0.002 * f64::from(time * time)).unwrap();
                visited.insert(seen!(model, model.agents::<Player>()));
            }
        }
        assert_eq!(visited.difference(&found).next(), None, "program {number}");
        (visited_in_all, found_in_all) =
            (visited_in_all + visited.len(), found_in_all + found.len());
    }
    // Neither side is trivial: the models get about, and the check does not find just anything.
    assert!(visited_in_all > 10 * programs as usize, "{visited_in_all}");
    assert!(found_in_all < 10 * visited_in_all, "{found_in_all} for {visited_in_all}");
}
