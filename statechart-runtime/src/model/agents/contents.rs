//! Shows a population's data and messages to a recording, which does not know their types.

use core::fmt::{self, Debug, Formatter};

use super::{MessageKey, Population};
use crate::agent::Agent;
use crate::agent::data::ShowField;
use crate::agent::id::Generation;
use crate::recording::shown;

pub(crate) trait Contents {
    fn data(&self, index: u32) -> Option<&dyn Debug>;
    fn each_state_field(&self, index: u32, show: ShowField<'_>);
    fn show_mail(&self, index: u32, position: usize, f: &mut Formatter<'_>) -> fmt::Result;
    /// The generation of the agent that a message is meant for.
    fn receiver(&self, message: MessageKey) -> Generation;
    fn show_in_flight(&self, message: MessageKey, f: &mut Formatter<'_>) -> fmt::Result;
    fn show_oldest_output(&self, f: &mut Formatter<'_>) -> fmt::Result;
}

impl<A: Agent> Population<A> {
    fn peek<T>(&self, key: MessageKey, look: impl FnOnce(Generation, Option<&A::Mail>) -> T) -> T {
        let (to, message) = self.transit.messages.take(key);
        let seen = look(to, message.as_ref());
        let again = message.map(|message| self.transit.messages.put(to, message));
        debug_assert!(again == Some(key), "the key that was freed last is used first");
        seen
    }

    fn show(message: Option<&A::Mail>, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", shown::<A::Mail>(message.map(A::view_mail).and_then(A::message_as_debug)))
    }
}

impl<A: Agent> Contents for Population<A> {
    fn data(&self, index: u32) -> Option<&dyn Debug> {
        self.agents.get(index as usize)?.as_ref()?.as_debug()
    }

    fn each_state_field(&self, index: u32, show: ShowField<'_>) {
        self.state_data.each_field(index, show);
    }

    fn show_mail(&self, index: u32, position: usize, f: &mut Formatter<'_>) -> fmt::Result {
        Self::show(self.mailboxes.get(index).and_then(|it| it.messages.iter().nth(position)), f)
    }

    fn receiver(&self, message: MessageKey) -> Generation {
        self.peek(message, |to, _| to)
    }

    fn show_in_flight(&self, message: MessageKey, f: &mut Formatter<'_>) -> fmt::Result {
        self.peek(message, |_, message| Self::show(message, f))
    }

    fn show_oldest_output(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let outputs = self.transit.outputs.borrow();
        write!(
            f,
            "{}",
            shown::<A::Output>(outputs.front().and_then(|it| A::output_as_debug(&it.2)))
        )
    }
}
