//! Wide and deep charts, regions and history, in a `Machine` and in a `Model`.

use std::hint::black_box;
use std::time::Duration;

use statechart::Chart;
use statechart::prelude::*;

use crate::{Row, row};

const MESSAGES: u32 = 3_000_000;

#[derive(Clone, Copy)]
enum Key {
    Next,
    Back,
    Other,
}

#[derive(Agent, Default)]
#[agent(message = Key)]
struct Panel {
    entries: u64,
}

/// A flat chart in which each state leads on and back.
macro_rules! ring {
    ($chart:ident from $first:ident: $($back:ident $state:ident $next:ident,)*) => {
        statechart! {
            chart $chart for Panel {
                initial $first;
                ignore(Key::Other);
                $(state $state {
                    onEntry { self.entries += 1; }
                    onMessage(Key::Next) => $next;
                    onMessage(Key::Back) => $back;
                })*
            }
        }
    };
}

ring! { Narrow from S0: S3 S0 S1, S0 S1 S2, S1 S2 S3, S2 S3 S0, }

ring! { Wide from S0:
    S71 S0 S1, S0 S1 S2, S1 S2 S3, S2 S3 S4, S3 S4 S5, S4 S5 S6,
    S5 S6 S7, S6 S7 S8, S7 S8 S9, S8 S9 S10, S9 S10 S11, S10 S11 S12,
    S11 S12 S13, S12 S13 S14, S13 S14 S15, S14 S15 S16, S15 S16 S17, S16 S17 S18,
    S17 S18 S19, S18 S19 S20, S19 S20 S21, S20 S21 S22, S21 S22 S23, S22 S23 S24,
    S23 S24 S25, S24 S25 S26, S25 S26 S27, S26 S27 S28, S27 S28 S29, S28 S29 S30,
    S29 S30 S31, S30 S31 S32, S31 S32 S33, S32 S33 S34, S33 S34 S35, S34 S35 S36,
    S35 S36 S37, S36 S37 S38, S37 S38 S39, S38 S39 S40, S39 S40 S41, S40 S41 S42,
    S41 S42 S43, S42 S43 S44, S43 S44 S45, S44 S45 S46, S45 S46 S47, S46 S47 S48,
    S47 S48 S49, S48 S49 S50, S49 S50 S51, S50 S51 S52, S51 S52 S53, S52 S53 S54,
    S53 S54 S55, S54 S55 S56, S55 S56 S57, S56 S57 S58, S57 S58 S59, S58 S59 S60,
    S59 S60 S61, S60 S61 S62, S61 S62 S63, S62 S63 S64, S63 S64 S65, S64 S65 S66,
    S65 S66 S67, S66 S67 S68, S67 S68 S69, S68 S69 S70, S69 S70 S71, S70 S71 S0,
}

statechart! {
    chart Deep for Panel {
        initial A0;
        onMessage(Key::Other) => reenter(A0);
        state A0 { initial A1; onEntry { self.entries += 1; }
        state A1 { initial A2; onEntry { self.entries += 1; }
        state A2 { initial A3; onEntry { self.entries += 1; }
        state A3 { initial A4; onEntry { self.entries += 1; }
        state A4 { initial A5; onEntry { self.entries += 1; }
        state A5 { initial A6; onEntry { self.entries += 1; }
        state A6 { initial A7; onEntry { self.entries += 1; }
        state A7 { initial A8; onEntry { self.entries += 1; }
        state A8 { initial A9; onEntry { self.entries += 1; }
        state A9 { initial A10; onEntry { self.entries += 1; }
        state A10 { initial A11; onEntry { self.entries += 1; }
        state A11 {
            initial Left;
            state Left { onMessage(Key::Next | Key::Back) => Right; }
            state Right { onMessage(Key::Next | Key::Back) => Left; }
        }}}}}}}}}}}}
    }
}

statechart! {
    chart Regions for Panel {
        initial All;
        parallel All {
            state One {
                initial Off;
                state Off { onMessage(Key::Next) => On; }
                state On { onEntry { self.entries += 1; } onMessage(Key::Next) => Off; }
            }
            state Two {
                initial Low;
                state Low { onMessage(Key::Back) => High; }
                state High { onMessage(Key::Back) => Low; }
            }
            state Three {
                initial Shut;
                state Shut { onMessage(Key::Other) => Open; }
                state Open { onMessage(Key::Other) => Shut; }
            }
        }
    }
}

statechart! {
    chart Remembering for Panel {
        initial Running;
        state Running {
            initial Slow;
            onMessage(Key::Other) => Paused;
            state Slow { onMessage(Key::Next | Key::Back) => Fast; }
            state Fast { onEntry { self.entries += 1; } onMessage(Key::Next | Key::Back) => Slow; }
        }
        state Paused { onMessage(_) => deepHistory(Running); }
    }
}

statechart! {
    chart Blinking for Panel {
        initial Dark;
        ignore(_);
        state Dark { onTimeout(0.002) => Lit; }
        state Lit { onEntry { self.entries += 1; } onTimeout(0.002) => Dark; }
    }
}

/// A key that no branch predictor can foresee.
fn key(number: u32) -> Key {
    let mixed = u64::from(number).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    [Key::Next, Key::Back, Key::Other][(mixed >> 40) as usize % 3]
}

/// Calls a number of machines in turn.
fn in_machines<C: Chart<Agent = Panel>>(
    count: u32,
    call: impl Fn(&mut Machine<C>, u32) -> Result<(), Error>,
) -> u64 {
    let mut machines: Vec<_> = (0..count).map(|_| Machine::new(Panel::default())).collect();
    machines.iter_mut().for_each(|machine| machine.start().expect("nothing can fail"));
    for round in 0..MESSAGES / count {
        for (number, machine) in (round * count..).zip(&mut machines) {
            call(machine, number).expect("nothing can fail");
        }
    }
    black_box(machines[0].agent().entries);
    MESSAGES.into()
}

fn machine<C: Chart<Agent = Panel>>(count: u32) -> u64 {
    in_machines::<C>(count, |machine, number| machine.send(key(number)))
}

fn model<C: Chart<Agent = Panel>>(count: u32) -> u64 {
    let mut model = Model::new(());
    let add = |_| model.add(Panel::default(), Statechart::of::<C>());
    let panels: std::rc::Rc<[_]> = (0..count).map(add).collect();
    for round in 0..MESSAGES / count {
        let panels = panels.clone();
        model.schedule(round.into(), move |cx| {
            (round * count..)
                .zip(&*panels)
                .for_each(|(number, &panel)| cx.send(panel, key(number)));
        });
    }
    model.run().expect("nothing can fail");
    MESSAGES.into()
}

const MACHINES: [u32; 2] = [1, 10_000];
const AGENTS: [u32; 2] = [100, 100_000];

pub const ROWS: &[Row] = &[
    row("machine: 4 states", MACHINES, machine::<Narrow>),
    row("machine: 72 states", MACHINES, machine::<Wide>),
    row("machine: 13 levels", MACHINES, machine::<Deep>),
    row("machine: 3 regions", MACHINES, machine::<Regions>),
    row("machine: history", MACHINES, machine::<Remembering>),
    row("machine: advance, firing every other time", MACHINES, |count| {
        in_machines::<Blinking>(count, |machine, _| machine.advance(Duration::from_millis(1)))
    }),
    row("model: 4 states", AGENTS, model::<Narrow>),
    row("model: 72 states", AGENTS, model::<Wide>),
    row("model: 13 levels", AGENTS, model::<Deep>),
    row("model: 3 regions", AGENTS, model::<Regions>),
    row("model: history", AGENTS, model::<Remembering>),
];
