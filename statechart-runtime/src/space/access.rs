//! What an opened space needs of its model: who is asking, errors, and the ties to conditions.

use alloc::format;
use alloc::string::ToString;
use core::any::TypeId;
use core::fmt;

use statechart_macros::inlined;

use super::{Handle, Head, Space, Spaces, look_up};
use crate::agent::backend::Backend;
use crate::agent::id::{AgentSlot, Label, RawAgentId};
use crate::agent::{AgentId, ErrorKind, Scope};
use crate::conditions::Source;
use crate::model::{Known, ModelState};

const FOREIGN_HANDLE: &str = "the handle of a space or layer is from another model, or is still the \
    default; keep the one that `add_grid`, `add_layer`, `add_plane` or `add_network` gave";

/// Where a query is asked: at a cell, point or node `P`, or where the agent with this id is.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no place in this space",
    label = "expected `{P}` or an `AgentId`"
)]
pub trait Place<P>: Copy {
    #[doc(hidden)]
    fn site(self) -> Site<P>;
}

/// A [`Place`] without its Rust type.
pub struct Site<P>(pub(super) Result<P, RawAgentId>);

impl<P> Site<P> {
    #[inlined]
    pub(super) fn at(place: P) -> Self {
        Self(Ok(place))
    }
}

impl<P, A> Place<P> for AgentId<A> {
    #[inlined]
    fn site(self) -> Site<P> {
        Site(Err(self.raw))
    }
}

/// Stands for "no agent is on its way" where a [`Source::Place`] names a type of agent.
struct NoTravellers;

/// The acting agent, if that is at hand. Its id needs no check, and those of its type no look-up.
#[derive(Clone, Copy)]
pub(super) struct Caller<'a>(Option<Known<'a>>);

#[inlined]
impl<'a> Caller<'a> {
    pub const UNKNOWN: Self = Self(None);

    pub fn of<S: Scope>(backend: &Backend<'a, S>) -> Self {
        Self(backend.model().and_then(|model| model.known()))
    }

    pub fn is(self, id: RawAgentId) -> bool {
        self.0.is_some_and(|me| me.id == id)
    }

    /// As [`Access::slot`].
    pub fn slot(self, access: Access<'_>, id: RawAgentId) -> Option<AgentSlot> {
        match self.0 {
            _ if self.is(id) => Some(id.slot()),
            Some(me) if (me.id.of_type, me.id.model) == (id.of_type, id.model) => {
                (me.columns.generation(id.index) == id.generation).then(|| id.slot())
            }
            _ => access.slot(id),
        }
    }
}

/// It is two words, so that it stays in registers.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub state: &'a ModelState,
    /// The index and the type of the agent whose code has opened the space, for errors to name, and
    /// the two flags above them.
    asker: u64,
}

const BY_NO_AGENT: u64 = 1 << 48;
const BY_CONDITION: u64 = 1 << 49;

#[inlined]
impl<'a> Access<'a> {
    pub fn outside(state: &'a ModelState) -> Self {
        Self { state, asker: BY_NO_AGENT }
    }

    pub fn of<S: Scope>(backend: &Backend<'a, S>, is_view: bool) -> Option<Self> {
        let model = backend.model_for("a space")?;
        let is_condition = is_view && !model.state.reads.is_used_once.get();
        let agent = model.slot().map_or(BY_NO_AGENT, AgentSlot::to_bits);
        Some(Self {
            state: model.state,
            asker: agent | if is_condition { BY_CONDITION } else { 0 },
        })
    }

    fn caller(self) -> Option<AgentSlot> {
        (self.asker & BY_NO_AGENT == 0).then(|| AgentSlot::from_bits(self.asker))
    }

    /// Whether what it reads has to be noted, so that a condition is tested again when that changes.
    pub fn is_condition(self) -> bool {
        self.asker & BY_CONDITION != 0
    }

    pub fn spaces(self) -> &'a Spaces {
        &self.state.extensions.spaces
    }

    /// The space of a handle among those of its kind.
    pub fn open<D: Space>(self, handle: Handle, all: &'a [D]) -> Option<&'a D> {
        let space = look_up(all, handle.index(), |space| space.head().handle == handle);
        space.or_else(|| self.refuse_handle())
    }

    pub fn refuse_handle<T>(self) -> Option<T> {
        self.refuse(|f| f.write_str(FOREIGN_HANDLE))
    }

    /// Ends the run. The text is only put together then, and if its closure is `move`, the way
    /// around this keeps nothing in memory for it.
    pub fn refuse<T>(self, text: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result) -> Option<T> {
        core::hint::cold_path();
        self.fail(text);
        None
    }

    #[cold]
    #[inline(never)]
    fn fail(self, text: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result) {
        self.state.fail(self.caller(), ErrorKind::BadArgument(fmt::from_fn(text).to_string()));
    }

    /// Ends the run if an id is from another model.
    pub fn accept(self, id: RawAgentId) -> Option<()> {
        if id.model != self.state.agents.tag {
            self.fail_with_foreign_id();
            return None;
        }
        Some(())
    }

    /// The slot of an agent that is alive or has just been spawned.
    pub fn slot(self, id: RawAgentId) -> Option<AgentSlot> {
        self.accept(id)?;
        self.state.agents.exists(id).then(|| id.slot())
    }

    #[cold]
    #[inline(never)]
    fn fail_with_foreign_id(self) {
        self.state.fail(self.caller(), ErrorKind::ForeignId);
    }

    /// As [`slot`](Self::slot), for an agent that is to be put somewhere.
    pub fn slot_to_place(self, id: RawAgentId, head: &Head) -> Option<AgentSlot> {
        self.slot(id).or_else(|| self.refuse_absent(id, head))
    }

    /// The id of an agent that is in a space.
    pub fn id(self, slot: AgentSlot) -> RawAgentId {
        self.state.agents.id(slot)
    }

    /// Notes that a condition reads what there is of one type at one place.
    pub fn read_place(self, head: &Head, what: TypeId, place: u32) {
        self.read(head, Source::Place(head.id.0, what, place));
    }

    /// Notes that a condition reads where an agent is.
    pub fn read_position(self, head: &Head, slot: AgentSlot) {
        self.read(head, Source::Position(head.id.0, slot));
    }

    fn read(self, head: &Head, source: Source) {
        if self.is_condition() {
            head.is_heard.set(true);
            self.state.reads.note(source);
        }
    }

    /// Refuses a condition on a neighbourhood if agents are on their way, now or later.
    pub fn read_among_travellers(self, head: &Head, travellers: usize) -> Option<()> {
        self.read_place(head, TypeId::of::<NoTravellers>(), 0);
        if self.is_condition() && travellers > 0 {
            return self
                .refuse_late(format_args!("who is near in `{}`, where agents travel", head.name));
        }
        Some(())
    }
}

impl<'a> Access<'a> {
    /// How errors speak of an agent, even of the first of its type, which has no columns yet.
    pub fn label(self, id: RawAgentId) -> impl fmt::Display + use<'a> {
        fmt::from_fn(move |f| {
            let agents = &self.state.agents;
            let types = agents.types.borrow();
            let type_name = types.all.get(usize::from(id.of_type.0)).map_or("", |of| &of.name);
            write!(f, "{}", Label { name: agents.name(id).as_deref(), type_name, id })
        })
    }

    #[inlined]
    pub fn refuse_absent<T>(self, id: RawAgentId, head: &Head) -> Option<T> {
        self.refuse(move |f| {
            let gone =
                if self.state.agents.exists(id) { "" } else { ", since it has been despawned" };
            write!(f, "{} has no position in `{}`{gone}", self.label(id), head.name)
        })
    }

    #[cold]
    pub fn refuse_moving<T>(self, id: RawAgentId, head: &Head) -> Option<T> {
        self.refuse_late(format_args!(
            "where {} is in `{}` while it travels",
            self.label(id),
            head.name
        ))
    }

    #[cold]
    fn refuse_late<T>(self, what: fmt::Arguments<'_>) -> Option<T> {
        let text = format!(
            "a condition or rate reads {what}; that changes between events, so it would be \
             noticed late; have the traveller send a message when it arrives, or look in the block \
             of an `every`"
        );
        self.state.fail(self.caller(), ErrorKind::BadArgument(text));
        None
    }

    pub fn type_id(self, slot: AgentSlot) -> TypeId {
        self.state.agents.types.borrow().all[usize::from(slot.of_type.0)].id
    }

    pub fn note_place_changed(self, head: &Head, what: TypeId, place: u32) {
        self.state.note_change(Source::Place(head.id.0, what, place));
    }

    /// The first agent has set out.
    pub fn note_travellers(self, head: &Head) {
        self.note_place_changed(head, TypeId::of::<NoTravellers>(), 0);
    }
}
