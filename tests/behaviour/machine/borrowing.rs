//! Messages and worlds that are lent for one call. These tests also run without `alloc`.

use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

#[derive(Agent, Default)]
#[agent(message = &[u8])]
struct Receiver {
    sum: u32,
    packets: u32,
}

statechart! {
    chart Framing for Receiver {
        initial Hunting;
        state Hunting { onMessage([0x7e, ..]) => InFrame; ignore(_); }
        parallel InFrame {
            onTimeout(1) => Hunting;
            state Summing {
                onMessage(bytes if bytes.len() < 4) { self.sum += bytes.iter().map(|&it| u32::from(it)).sum::<u32>(); }
            }
            state Counting { onMessage(_) { self.packets += 1; } }
        }
    }
}

#[test]
fn a_slice_is_lent_for_one_send_and_reaches_every_region() {
    let (mut machine, mut buffer) = (Framing::machine(Receiver::default()), vec![9]);
    machine.start().unwrap();
    let mut receipts = Vec::new();
    for byte in [0x7e, 1, 2, 3] {
        receipts.push(machine.offer(&buffer).unwrap());
        buffer.insert(0, byte);
    }
    assert_eq!(receipts, [Receipt::Ignored, Receipt::Handled, Receipt::Handled, Receipt::Handled]);
    assert_eq!((machine.agent().sum, machine.agent().packets), (1 + 0x7e + 9, 2));
}

#[test]
fn a_borrowed_message_is_refused_before_the_start_and_after_a_stop() {
    let (mut machine, packet) = (Framing::machine(Receiver::default()), vec![0x7e]);
    for _ in 0..2 {
        let refusal = machine.send(&packet).unwrap_err();
        assert!(matches!(refusal.kind(), ErrorKind::MailboxFull));
        assert_eq!(refusal.into_message(), Some(&packet[..]));
        machine.start().unwrap();
        assert_eq!(machine.offer(&packet).unwrap(), Receipt::Handled);
        machine.stop().unwrap();
    }
}

#[test]
fn a_generic_message_may_lend_a_place_for_the_answer() {
    enum Call<'a, T> {
        Put(&'a T),
        Get(&'a mut Option<T>),
    }

    #[derive(Agent)]
    #[agent(message = Call<'_, T>)]
    struct Shelf<T>(Option<T>);

    statechart! {
        chart Keeping<T: Clone + 'static> for Shelf<T> {
            initial Empty;
            ignore(_);
            state Empty { onMessage(Call::Put(item)) { self.0 = Some(item.clone()); transitionTo(Full); } }
            state Full { onMessage(Call::Get(place)) { *place = self.0.take(); transitionTo(Empty); } }
        }
    }
    fn exchange(item: String) -> Result<Option<String>, Error> {
        let (mut machine, mut answer) = (Keeping::machine(Shelf(None)), None);
        machine.start()?;
        machine.send(Call::Put(&item))?;
        machine.send(Call::Get(&mut answer))?;
        Ok(answer)
    }
    assert_eq!(exchange("jam".into()).unwrap().as_deref(), Some("jam"));
}

#[test]
fn a_message_that_borrows_for_ever_can_wait() {
    #[derive(Agent)]
    #[agent(message = &'static str, mailbox = 1)]
    struct Sign(&'static str);

    statechart! { chart Showing for Sign { initial On; state On { onMessage(text) { self.0 = text; } } } }
    let mut machine = Showing::machine(Sign(""));
    assert_eq!(machine.offer("open").unwrap(), Receipt::Deferred);
    machine.start().unwrap();
    assert_eq!(machine.agent().0, "open");
}

#[test]
fn machines_share_a_world_that_is_lent_to_each_in_turn() {
    struct Pasture {
        grass: u32,
    }

    #[derive(Agent)]
    #[agent(world = Pasture)]
    struct Sheep(u32);

    statechart! {
        chart Grazing for Sheep {
            initial Eating;
            state Eating {
                every(1) { cx.world_mut().grass -= 1; self.0 += 1; }
                onCondition(cx.world().grass == 0) => Asleep;
            }
            state Asleep;
        }
    }
    let (mut pasture, mut flock) = (Pasture { grass: 5 }, [0, 0].map(Sheep).map(Grazing::machine));
    flock.iter_mut().for_each(|sheep| sheep.lend(&mut pasture).start().unwrap());
    for _frame in 0..10 {
        for sheep in &mut flock {
            sheep.lend(&mut pasture).advance(Duration::from_millis(500)).unwrap();
        }
    }
    let asleep = Some(Grazing::Asleep);
    assert_eq!(flock.map(|sheep| (sheep.state(), sheep.agent().0)), [(asleep, 3), (asleep, 2)]);
}

struct Ports<'a, T> {
    limit: &'a u32,
    log: &'a mut Vec<T>,
}

#[derive(Agent)]
#[agent(message = &str, world = Ports<'_, T>)]
struct Scribe<T> {
    mark: T,
}

impl<T: Clone + 'static> Scribe<T> {
    fn write(&self, cx: &mut Cx<Self>) -> usize {
        cx.with_world(|ports| {
            ports.log.push(self.mark.clone());
            ports.log.len()
        })
    }
}

statechart! {
    chart Writing<T: Clone + 'static> for Scribe<T> {
        initial Open;
        state Open {
            onEntry { self.write(cx); }
            onMessage(word) { while self.write(cx) < word.len() {} }
            onCondition(cx.with_world(|ports| ports.log.len() > *ports.limit as usize)) => Full;
        }
        final Full;
    }
}

#[test]
fn a_world_may_hold_references_that_last_for_one_call() {
    let (mut machine, mut log) = (Writing::machine(Scribe { mark: 'x' }), Vec::new());
    machine.lend(&mut Ports { limit: &9, log: &mut log }).start().unwrap();
    assert_eq!(log, ['x']);
    for (limit, state) in [(4, Writing::Open), (3, Writing::Full)] {
        let mut log = Vec::new();
        machine.lend(&mut Ports { limit: &limit, log: &mut log }).send("four").unwrap();
        assert_eq!((log.len(), machine.state()), (4, Some(state)));
    }
}
