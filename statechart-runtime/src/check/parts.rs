//! The parts of the system, and what their numbers stand for.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cell::{Cell, RefCell};

use super::command::{Action, Command, Effects, Way};
use super::link::{Held, Link, UnderWay};
use super::local::{Armed, Local};
use super::packing::{Numbers, Packing, PartId};
use super::setup::{Setup, Times};
use super::value::{Set, Value};
use super::verdict::{FailureKind, Fault, listed};
use crate::storage::Map;

pub(super) struct Part {
    pub kind: Kind,
    pub name: String,
    /// All that it has been seen to be, by number. It begins as number 0.
    pub values: Set<Value>,
    /// A send has found no room on this link.
    pub has_been_full: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Its values are [`Local`]s.
    Agent,
    World,
    /// Its values count how often it has been given.
    Input(Command, Times),
    /// From one agent to another. Its values are [`Held`].
    Link(PartId, PartId, Link),
}

impl Kind {
    /// Whether its moves are those of timers. What an agent sends itself for later is like one.
    pub fn is_timer(self) -> bool {
        matches!(self, Self::Agent) || matches!(self, Self::Link(from, to, _) if from == to)
    }
}

pub(super) struct Parts<'a> {
    pub setup: &'a Setup,
    /// A link joins them when something is first sent on it.
    pub all: Vec<Part>,
    pub packing: Packing,
    /// An estimate of the memory that the tables of parts and steps take.
    pub bytes: usize,
    pub has_drawn_delays: Cell<bool>,
    /// Users' code adds to them while it borrows the parts.
    payloads: RefCell<Set<Value>>,
    links: Map<(PartId, PartId), (PartId, Link)>,
}

impl<'a> Parts<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let (all, packing, has_drawn_delays, links) = Default::default();
        let payloads = RefCell::new(setup.payloads.clone());
        let mut parts = Self { setup, all, packing, bytes: 0, has_drawn_delays, payloads, links };
        for member in &setup.members {
            parts.add(Kind::Agent, member.name.clone(), Value::new(Local::unstarted(member)));
        }
        parts.add(Kind::World, "the world".into(), setup.world.clone());
        for &(command, times) in &setup.inputs {
            parts.add(Kind::Input(command, times), "an input's count".into(), Value::new(0_u32));
        }
        parts
    }

    fn add(&mut self, kind: Kind, name: String, first: Value) -> PartId {
        let (part, values) = (PartId::at(self.all.len()), Set::default());
        self.all.push(Part { kind, name, values, has_been_full: false });
        self.number(part, first);
        part
    }

    pub fn number(&mut self, id: PartId, value: Value) -> u32 {
        let part = &mut self.all[id.index()];
        let (number, is_new) = part.values.insert_full(value);
        if is_new {
            self.bytes += part.values[number].bytes();
            self.packing.make_room(id, number as u32);
        }
        number as u32
    }

    #[inline]
    pub fn value(&self, part: PartId, number: u32) -> &Value {
        &self.all[part.index()].values[number as usize]
    }

    pub fn payload_id(&self, payload: Value) -> u32 {
        self.payloads.borrow_mut().insert_full(payload).0 as u32
    }

    pub fn payload(&self, id: u32) -> Value {
        self.payloads.borrow()[id as usize].clone()
    }

    /// The timers, input, deliveries or losses that a part allows. The world's one move is the
    /// first of all, which starts every chart.
    pub fn beginnings(&self, part: PartId, number: u32) -> Vec<Way> {
        let value = self.value(part, number);
        let way = |rest, commands| Way {
            values: vec![(part, rest)],
            effects: Effects { commands, ..Effects::default() },
        };
        let counted = |command| vec![way(Value::new(number + 1), vec![command])];
        match self.all[part.index()].kind {
            Kind::Agent => {
                let timers = value.get::<Local>().commands(part, Armed::Timer);
                timers.map(|timer| way(value.clone(), vec![timer])).collect()
            }
            Kind::World => {
                let starts = self.setup.agents().map(|agent| Command::new(Action::Start, 0, agent));
                vec![way(value.clone(), starts.collect())]
            }
            Kind::Input(command, Times::Forever) => vec![way(value.clone(), vec![command])],
            Kind::Input(command, Times::Once) if number == 0 => counted(command),
            Kind::Input(command, Times::UpTo(most)) if number < most => counted(command),
            Kind::Input(..) => Vec::new(),
            Kind::Link(from, to, link) => {
                let exit = |(action, subject, rest): (_, _, Held)| {
                    way(
                        Value::new(rest),
                        vec![Command { action, subject, agent: to, from: Some(from) }],
                    )
                };
                link.exits(value.get(), self.setup.timers_wait).into_iter().map(exit).collect()
            }
        }
    }

    pub fn link_of(&mut self, send: Command) -> (PartId, Link) {
        let (from, to) = (send.from.expect("only agents send"), send.agent);
        self.links.get(&(from, to)).copied().unwrap_or_else(|| {
            let given = *self.setup.links.get(&(from, to)).unwrap_or(&self.setup.usual_link);
            // What an agent sends itself for later is a reminder, which no network touches.
            let link = if from == to { Link::any_order(usize::MAX) } else { given };
            let [sender, receiver] = [from, to].map(|agent| &self.setup.member(agent).name);
            let name = format!("the link from {sender} to {receiver}");
            let part = self.add(Kind::Link(from, to, link), name, Value::new(Held::new()));
            *self.links.entry((from, to)).or_insert((part, link))
        })
    }

    /// What becomes of a message that is sent. There is no way if it has to wait for room.
    pub fn send(&mut self, state: &Numbers, send: Command) -> Vec<Way> {
        let ((part, link), message) = (self.link_of(send), self.payload(send.subject));
        let sent = UnderWay { id: send.subject, message: message.clone(), has_arrived: false };
        let after = link.after_send(self.value(part, state.get(part)).get(), sent);
        let (Part { name, has_been_full, .. }, mut way) =
            (&mut self.all[part.index()], Way::default());
        *has_been_full |= after.is_none();
        match after {
            Some(held) => way.values.push((part, Value::new(held))),
            None if link.pushes_back => return Vec::new(),
            None if link.loses => {
                way.effects.commands.push(Command { action: Action::Lose, ..send })
            }
            None => {
                let text = format!(
                    "{name} has room for {}, and {message:?} does not fit; give it more room, loss \
                     or back pressure, or let timers wait for messages",
                    link.capacity,
                );
                way.effects.fault = Some(Fault::new(FailureKind::LinkFull, text));
            }
        }
        vec![way]
    }

    /// One of a part's values, in words.
    pub fn describe(&self, part: PartId, number: u32) -> String {
        let value = self.value(part, number);
        match self.all[part.index()].kind {
            Kind::Agent => value.get::<Local>().describe(self.setup.member(part).layout),
            Kind::Link(..) => listed(value.get::<Held>().iter().map(|it| &it.message)),
            Kind::World | Kind::Input(..) => format!("{value:?}"),
        }
    }
}
