//! The runtime's `Layout`, as a constant expression.

use std::fmt::Debug;
use std::ops::Range;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{number, option};
use crate::lower::{EdgeRow, Needs, StateRow, Tables, TriggerRow};
use crate::syntax::{StateId, StateKeyword};

pub fn emit(tables: &Tables) -> TokenStream {
    let states = tables.states.iter().enumerate();
    let states = states.map(|(id, row)| state(tables, id, row));
    let triggers = tables.triggers.iter().map(trigger);
    let edges = tables.edges.iter().map(edge);
    let needs = needs(&tables.needs);
    quote! {{
        use __statechart::{Edge, EdgeKind, Layout, Needs, Rows, State, StateId, StateKind};
        use __statechart::{Trigger, TriggerId, TriggerKind};
        Layout {
            states: &[#(#states),*],
            triggers: &[#(#triggers),*],
            edges: &[#(#edges),*],
            needs: #needs,
        }
    }}
}

fn needs(needs: &Needs) -> TokenStream {
    let [lanes, timers, handles] = [needs.lanes, needs.timers, needs.handles].map(number);
    let [notes, memory] = [needs.notes, needs.memory].map(number);
    quote! {
        Needs { lanes: #lanes, timers: #timers, handles: #handles, notes: #notes, memory: #memory }
    }
}

fn state(tables: &Tables, id: StateId, row: &StateRow) -> TokenStream {
    let graph = tables.graph;
    let written = &graph.chart.states[id];
    let name = &written.name.text;
    let kind = match written.keyword {
        StateKeyword::Parallel => quote!(Parallel),
        StateKeyword::Final => quote!(Final),
        StateKeyword::State if written.is_leaf() => quote!(Leaf),
        StateKeyword::State => quote!(Composite),
    };
    let mut path: Vec<_> = graph.chart.outwards(id).map(state_id).collect();
    path.reverse();
    let initial = option(graph.initials[id].map(state_id));
    let [end, default_leaf] = [written.end, graph.default_leaf(id)].map(state_id);
    let [lane, lanes] = [row.lane, row.lanes].map(number);
    let memory = option(row.memory.map(number));
    let [entries, exits, armed, messages] =
        [&row.entries, &row.exits, &row.armed, &row.messages].map(rows);
    quote! {
        State {
            name: #name, kind: StateKind::#kind, path: &[#(#path),*], initial: #initial, end: #end,
            default_leaf: #default_leaf, lane: #lane, lanes: #lanes, memory: #memory,
            entries: #entries, exits: #exits, armed: #armed, messages: #messages,
        }
    }
}

fn trigger(row: &TriggerRow) -> TokenStream {
    let written = row.written;
    let (kind, state, edges) = (variant(written.kind), state_id(row.state), rows(&row.edges));
    let [timer, handle] = [row.timer, row.handle].map(number);
    let note = option(row.note.map(number));
    let watched = written.expression().filter(|_| written.kind.is_watched());
    let personal = watched.is_some_and(|code| code.self_token.is_some() || !code.tested.is_empty());
    let (text, polled) = (&written.text, written.polling == crate::syntax::Polling::Always);
    quote! {
        Trigger {
            kind: TriggerKind::#kind, state: #state, text: #text, edges: #edges, timer: #timer,
            handle: #handle, note: #note, personal: #personal, polled: #polled,
        }
    }
}

fn edge(row: &EdgeRow) -> TokenStream {
    let (trigger, kind) = (number(row.trigger), variant(row.kind));
    let [from, to] = [row.from, row.to].map(state_id);
    quote!(Edge { trigger: TriggerId(#trigger), from: #from, to: #to, kind: EdgeKind::#kind })
}

/// The runtime's variant of the same name.
fn variant(kind: impl Debug) -> proc_macro2::Ident {
    format_ident!("{}", format!("{kind:?}"))
}

fn state_id(id: StateId) -> TokenStream {
    let id = number(id);
    quote!(StateId(#id))
}

fn rows(range: &Range<usize>) -> TokenStream {
    let [start, end] = [range.start, range.end].map(number);
    quote!(Rows(#start, #end))
}
