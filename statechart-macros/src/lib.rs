//! The macros of the `statechart` crate, which re-exports and documents them.

mod check;
mod derive;
mod diagnostic;
mod emit;
mod graph;
mod inlined;
mod limits;
mod lower;
mod options;
mod parse;
mod pipeline;
mod spelling;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro::TokenStream;

/// Declares statecharts, each for an agent type, and the parts that they use.
///
/// For each chart it generates an enum of that name, with a variant for each state, the constant
/// `CHART` for a model to run, and the function `machine`.
///
/// ```text
/// input    = (chart | part)+
/// part     = "part" Name [fields] "{" item* "}"
/// chart    = attributes visibility "chart" Name [generics] "for" Type [where] "{" item* "}"
/// item     = "initial" Name [values] ";"
///          | "let" name ":" Type "=" expression ";"
///          | attributes ("state" | "parallel" | "final" | "done") Name [fields] body
///          | attributes "state" Name [fields] "=" Name [values] body
///          | ("onEntry" | "onExit") block
///          | ["#[resume]"] "onTimeout" "(" expression ")" reaction
///          | ["#[poll]" | "#[poll(false)]"] ("onCondition" | "onRate") "(" expression ")" reaction
///          | ("onSignal" | "every" | "seize") "(" expression ")" reaction
///          | ["#[local]"] "onAwait" "(" [pattern "="] expression ")" reaction
///          | "onPreempted" reaction
///          | "onDone" ["(" Name ")"] reaction
///          | "onMessage" "(" pattern ["if" guard] ")" reaction
///          | ("defer" | "ignore") "(" pattern ["if" guard] ")" ";"
///          | "onCompletion" ["(" name ")"] block
///          | ("beforeTransition" | "afterTransition") ["(" name "," name ")"] block
/// reaction = block | "=>" target ";"
/// body     = ";" | "{" item* "}"
/// target   = path | ("reenter" | "history" | "deepHistory") "(" path ")"
/// path     = Name [values] ("." Name [values])*
/// fields   = "(" (name ":" Type),* ")"
/// values   = "(" (expression | "move" name),* ")"
/// ```
///
/// Blocks are ordinary Rust, in which `self` is the agent, `cx` is its context,
/// `transitionTo(target)` requests a transition and `isIn(Name)` tests whether a state is active.
/// The parameters and `let`s of the states around a block are `&mut` variables in it.
///
/// If the dependency is renamed, put `#[statechart(crate = path)]` before `chart`.
#[proc_macro]
pub fn statechart(input: TokenStream) -> TokenStream {
    pipeline::expand(input.into()).into()
}

/// Makes a type an agent.
///
/// The attribute `#[agent(..)]` takes these settings, all optional:
///
/// | Setting | Meaning | Without it |
/// | --- | --- | --- |
/// | `message = Type` | what it is sent; in a machine, that may borrow | it takes no messages |
/// | `world = Type` | the shared state that it sees | it fits any model |
/// | `output = Type` | what `cx.emit` takes | it emits nothing |
/// | `mailbox = 8` | how many messages can wait | any number, or none without `alloc` |
/// | `outputs = 8` | how many outputs can wait in a machine | any number, or none without `alloc` |
/// | `crate = path` | where the `statechart` crate is | `::statechart` |
#[proc_macro_derive(Agent, attributes(agent))]
pub fn derive_agent(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

/// For the runtime alone. In an optimised build, always inlines a function and its closures,
/// or each function of an `impl` that does not say otherwise.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn inlined(_: TokenStream, input: TokenStream) -> TokenStream {
    inlined::expand(input.into()).into()
}
