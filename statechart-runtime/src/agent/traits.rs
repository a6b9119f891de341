//! What `#[derive(Agent)]` implements.

use core::any::Any;
use core::fmt::Debug;
use core::marker::PhantomData;

use super::{Error, SendFailure};
use crate::storage::{Len, Zero};

/// The data of an agent that a [`Machine`](crate::Machine) can run, which may borrow.
/// Write `#[derive(Agent)]` to implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent",
    label = "not an agent",
    note = "put `#[derive(Agent)]` on the definition of `{Self}`"
)]
pub trait MachineAgent: Sized {
    /// Its messages as handlers get them, which may borrow for the length of one `send`.
    type Input<'m>;
    /// Its messages as they wait in a mailbox. For those that borrow, that is [`NoMessage`].
    type Mail: 'static;
    /// Its world. For one that borrows, that is [`BorrowingWorld`].
    type Shared: 'static;
    /// Its world as a machine is [lent](crate::Machine::lend) it, which may borrow.
    type LentWorld<'w>;
    /// What it emits: `#[agent(output = ..)]`, or else [`NoOutput`].
    type Output;
    /// What [`Machine::send`](crate::Machine::send) fails with: a [`SendError`](crate::SendError)
    /// if there may be no room for a message, and otherwise an [`Error`].
    type Refusal<'m>: SendFailure<Self::Input<'m>>;

    #[doc(hidden)]
    const TYPE_NAME: &'static str;
    /// How many messages may wait, if that is stated.
    #[doc(hidden)]
    const MAILBOX: Option<usize>;
    /// How many outputs may wait, if that is stated.
    #[doc(hidden)]
    const OUTPUTS: Option<usize>;
    /// Whether it may change behind a shared reference.
    #[doc(hidden)]
    const HAS_CELLS: bool;
    #[doc(hidden)]
    const WORLD_HAS_CELLS: bool;

    /// The lengths of a machine's queues without an allocator.
    #[doc(hidden)]
    type MailboxRoom: Len;
    #[doc(hidden)]
    type OutputRoom: Len;

    /// Gives the message back if it borrows.
    #[doc(hidden)]
    fn into_mail(message: Self::Input<'_>) -> Result<Self::Mail, Self::Input<'_>>;
    #[doc(hidden)]
    fn from_mail<'m>(mail: Self::Mail) -> Self::Input<'m>;
    #[doc(hidden)]
    fn view_mail(mail: &Self::Mail) -> &Self::Input<'_>;

    #[doc(hidden)]
    fn lend_own(world: &mut Self::Shared) -> &mut Self::LentWorld<'static>;
    /// What `cx.world()` gives, and the world if that is only its stand-in.
    #[doc(hidden)]
    fn split_world<'a, 'w>(
        world: &'a mut Self::LentWorld<'w>,
        stand_in: &'a mut BorrowingWorld,
    ) -> (&'a mut Self::Shared, Option<&'a mut Self::LentWorld<'w>>);

    /// These three give `None` unless the type is known to be `Debug`.
    #[doc(hidden)]
    fn as_debug(&self) -> Option<&dyn Debug> {
        None
    }
    #[doc(hidden)]
    fn message_as_debug<'a>(_: &'a Self::Input<'_>) -> Option<&'a dyn Debug> {
        None
    }
    #[doc(hidden)]
    fn output_as_debug(_: &Self::Output) -> Option<&dyn Debug> {
        None
    }

    /// `None` for a generic type, which may borrow.
    #[doc(hidden)]
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }
}

/// The data of one kind of agent that borrows nothing. Write `#[derive(Agent)]` to implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent",
    label = "not an agent",
    note = "put `#[derive(Agent)]` on the definition of `{Self}`"
)]
pub trait Agent:
    MachineAgent<Mail = <Self as Agent>::Message, Shared = <Self as Agent>::World> + 'static
{
    /// What its mailbox takes: `#[agent(message = ..)]`, or else [`NoMessage`].
    type Message: 'static;
    /// The shared state that it sees: `#[agent(world = ..)]`, or else [`NoWorld`].
    type World: 'static;
    /// The type's bare name, which errors show and random streams are derived from.
    const NAME: &'static str = Self::TYPE_NAME;
}

/// An agent that can join a model whose world is `W`.
///
/// `#[derive(Agent)]` implements it for the agent's own world, or for every world if it names none.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent of the world `{W}`",
    label = "does not live in `{W}`",
    note = "agents have `#[derive(Agent)]`, and those that name a world with `#[agent(world = ..)]` must name the same one as their model and as the agent that spawns them; one whose messages or world borrow runs only in a `Machine`"
)]
pub trait LivesIn<W>: Agent {}

/// The message type of an agent that takes no messages. It has no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum NoMessage {}

/// The output type of an agent that emits nothing. It has no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum NoOutput {}

/// The world of an agent that names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NoWorld;

/// Stands in for a world that borrows, which code reaches with [`with_world`](crate::Cx::with_world).
#[derive(Debug)]
#[non_exhaustive]
pub struct BorrowingWorld;

/// Whose code a [`Cx`](crate::Cx) or a [`View`](crate::View) is given to: an agent's, or code
/// [`Outside`] every agent.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent",
    label = "not an agent",
    note = "put `#[derive(Agent)]` on the definition of `{Self}`"
)]
pub trait Scope: Sized {
    /// The shared state that the code sees.
    type World: 'static;
    #[doc(hidden)]
    type Acting: MachineAgent;

    #[doc(hidden)]
    fn acting(&self) -> Option<&Self::Acting> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<A: MachineAgent> Scope for A {
    type World = A::Shared;
    type Acting = A;

    fn acting(&self) -> Option<&A> {
        Some(self)
    }
}

/// The [`Scope`] of scheduled closures and processes, in a model whose world is `W`.
pub struct Outside<W>(PhantomData<fn() -> W>);

#[diagnostic::do_not_recommend]
impl<W: 'static> Scope for Outside<W> {
    type World = W;
    type Acting = AnyAgent;
}

/// Stands where no one type of agent can be named, as in a generic chart. It has no values.
pub enum AnyAgent {}

#[diagnostic::do_not_recommend]
impl MachineAgent for AnyAgent {
    type Input<'m> = NoMessage;
    type Mail = NoMessage;
    type Shared = NoWorld;
    type LentWorld<'w> = NoWorld;
    type Output = NoOutput;
    type Refusal<'m> = Error;
    const TYPE_NAME: &'static str = "AnyAgent";
    const MAILBOX: Option<usize> = None;
    const OUTPUTS: Option<usize> = None;
    const HAS_CELLS: bool = false;
    const WORLD_HAS_CELLS: bool = false;
    type MailboxRoom = Zero;
    type OutputRoom = Zero;

    fn into_mail(message: Self::Input<'_>) -> Result<NoMessage, Self::Input<'_>> {
        Ok(message)
    }

    fn from_mail<'m>(mail: NoMessage) -> Self::Input<'m> {
        mail
    }

    fn view_mail(mail: &NoMessage) -> &NoMessage {
        mail
    }

    fn lend_own(world: &mut NoWorld) -> &mut NoWorld {
        world
    }

    fn split_world<'a, 'w>(
        world: &'a mut Self::LentWorld<'w>,
        _: &'a mut BorrowingWorld,
    ) -> (&'a mut NoWorld, Option<&'a mut Self::LentWorld<'w>>) {
        (world, None)
    }
}

#[diagnostic::do_not_recommend]
impl Agent for AnyAgent {
    type Message = NoMessage;
    type World = NoWorld;
}

/// How many items fit where `stated` is the capacity that the user gave, if any.
pub(crate) const fn capacity(stated: Option<usize>) -> usize {
    match stated {
        Some(stated) => stated,
        None if cfg!(feature = "alloc") => usize::MAX,
        None => 0,
    }
}
