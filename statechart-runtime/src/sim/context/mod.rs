//! What user code sees as `cx`.

mod cx;
mod place;
mod view;

use core::marker::PhantomData;

pub use cx::Cx;
pub(crate) use place::{Crowd, Place};
pub use view::View;

use super::Agent;

/// Whose code a [`Cx`] or a [`View`] is given to: an agent's, or code [`Outside`] every agent.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent",
    label = "not an agent",
    note = "put `#[derive(Agent)]` on the definition of `{Self}`"
)]
pub trait Scope: 'static {
    /// The shared state that the code sees.
    type World: 'static;
}

#[diagnostic::do_not_recommend]
impl<A: Agent> Scope for A {
    type World = A::World;
}

/// The [`Scope`] of scheduled closures and processes, in a model whose world is `W`.
pub struct Outside<W>(PhantomData<fn() -> W>);

#[diagnostic::do_not_recommend]
impl<W: 'static> Scope for Outside<W> {
    type World = W;
}
