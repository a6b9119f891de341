//! The runtime's `Layout`, as a constant expression.

use std::fmt::Debug;
use std::ops::Range;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::{number, option};
use crate::lower::{EdgeRow, Needs, Site, StateRow, Storage, Tables, TriggerRow};
use crate::syntax::{FutureKind, Polling, ROOT, StateId, StateKeyword, TriggerKind};

pub fn emit(tables: &Tables) -> TokenStream {
    let states = tables.states.iter().enumerate();
    let states = states.map(|(id, row)| state(tables, id, row));
    let triggers = tables.triggers.iter().map(|row| trigger(tables, row));
    let data = tables.data.iter().zip(&tables.graph.chart.states).map(|(row, state)| {
        option(row.as_ref().map(|row| {
            let (signature, site, has_history) = (state.signature(), site(row.site), row.has_history);
            let is_kept = row.storage == Storage::Kept;
            quote!(__statechart::Owner { signature: #signature, site: #site, is_kept: #is_kept, has_history: #has_history })
        }))
    });
    let edges = tables.edges.iter().map(edge);
    let (needs, streams) = (needs(&tables.needs), &tables.streams);
    let hooks = tables.hooks.map(|it| option(it.map(site)));
    quote! {{
        use __statechart::{Edge, EdgeKind, Layout, Needs, Rows, State, StateId, StateKind};
        use __statechart::{Polling, Site, Trigger, TriggerId, TriggerKind, stream_key};
        Layout {
            states: &[#(#states),*],
            triggers: &[#(#triggers),*],
            edges: &[#(#edges),*],
            owners: &[#(#data),*],
            needs: #needs,
            streams: &[#(stream_key(#streams)),*],
            hooks: [#(#hooks),*],
        }
    }}
}

/// The items of the runtime's `Sizes`. Without tables, any will do.
pub fn sizes(tables: Option<&Tables>) -> TokenStream {
    let no_needs = Needs { lanes: 1, ..Needs::default() };
    let (needs, uses) = tables.map_or((&no_needs, Default::default()), |it| (&it.needs, it.uses));
    let triggers = || tables.iter().flat_map(|it| &it.triggers).map(|row| row.written);
    let has = |kind| triggers().any(|it| it.kind == kind);
    let awaits = |kind| triggers().any(|it| it.future().is_some_and(|it| it.kind == kind));
    let future = match (awaits(FutureKind::Local), awaits(FutureKind::Send)) {
        (true, _) => quote!(LocalFuture),
        (false, true) => quote!(SendFuture),
        (false, false) => quote!(NoFuture),
    };
    let streams = tables.filter(|_| uses.draws).map_or(0, |it| it.streams.len());
    let is_ordered = needs.timers > 1 || has(TriggerKind::Condition) || uses.commands;
    let len = |len: usize| if len == 0 { quote!(Zero) } else { quote!(Count<#len>) };
    let clock = if needs.timers > 0 || uses.clock { len(1) } else { quote!(IdleClock) };
    let [timers, subscriptions, memos, history, requests, streams, order, commands] = [
        needs.timers,
        needs.subscriptions,
        needs.memos,
        needs.history,
        needs.lanes,
        streams,
        is_ordered.into(),
        uses.commands.into(),
    ]
    .map(len);
    let lanes = needs.lanes;
    let finished = len(if has(TriggerKind::Done) { lanes } else { 0 });
    let [saved_states, saved_triggers] = tables.map_or([0; 2], snapshot_room).map(len);
    quote! {
        type Leaves = [__statechart::StateId; #lanes];
        type Timers = __statechart::#timers;
        type Subscriptions = __statechart::#subscriptions;
        type Memos = __statechart::#memos;
        type History = __statechart::#history;
        type Requests = __statechart::#requests;
        type Streams = __statechart::#streams;
        type Clock = __statechart::#clock;
        type Order = __statechart::#order;
        type Commands = __statechart::#commands;
        type Finished = __statechart::#finished;
        type SavedStates = __statechart::#saved_states;
        type SavedTriggers = __statechart::#saved_triggers;
        type Future = __statechart::#future;
    }
}

/// The most states that a snapshot lists, and the most triggers of one of them.
fn snapshot_room(tables: &Tables) -> [usize; 2] {
    let active = tables.graph.chart.widths(|_| 1)[ROOT];
    let listed = tables.states.iter().map(|row| row.messages.start - row.armed.start);
    [active + tables.needs.memos, listed.max().unwrap_or(0)]
}

/// A struct with only the fields that differ from its `PLAIN`, which is much less for rustc to read.
fn differing<const N: usize>(name: &str, fields: [(&str, bool, TokenStream); N]) -> TokenStream {
    let name = format_ident!("{name}");
    // Clippy would object, in the user's crate, to a rest that has no fields.
    let rest = fields.iter().any(|field| !field.1).then(|| quote!(..#name::PLAIN));
    let fields = fields.into_iter().filter(|field| field.1).map(|(field, _, value)| {
        let field = format_ident!("{field}");
        quote!(#field: #value,)
    });
    quote!(#name { #(#fields)* #rest })
}

fn flag(field: &str, is_set: bool) -> (&str, bool, TokenStream) {
    (field, is_set, quote!(true))
}

fn site(site: Site) -> TokenStream {
    let fields = [
        flag("mentions_cx", site.mentions_cx),
        flag("may_leave", site.may_leave),
        flag("may_spawn", site.may_spawn),
        ("stream", site.stream.is_some(), option(site.stream.map(number))),
    ];
    differing("Site", fields)
}

fn needs(needs: &Needs) -> TokenStream {
    let [lanes, timers, subscriptions] =
        [needs.lanes, needs.timers, needs.subscriptions].map(number);
    let [memos, history] = [needs.memos, needs.history].map(number);
    quote! {
        Needs { lanes: #lanes, timers: #timers, subscriptions: #subscriptions, memos: #memos, history: #history }
    }
}

fn state(tables: &Tables, id: StateId, row: &StateRow) -> TokenStream {
    let graph = tables.graph;
    let written = &graph.chart.states[id];
    let name = &written.name.text;
    let kind = match written.keyword {
        StateKeyword::Parallel => quote!(Parallel),
        StateKeyword::Final => quote!(Final),
        StateKeyword::Done => quote!(Done),
        StateKeyword::State if written.is_leaf() => quote!(Leaf),
        StateKeyword::State => quote!(Composite),
    };
    let mut path: Vec<_> = graph.chart.outwards(id).map(state_id).collect();
    path.reverse();
    let initial = option(graph.initials[id].map(state_id));
    let [end, default_leaf] = [written.end, graph.default_leaf(id)].map(state_id);
    let [lane, lanes] = [row.lane, row.lanes].map(number);
    let history = option(row.history.map(number));
    let [entries, exits, armed, messages] =
        [&row.entries, &row.exits, &row.armed, &row.messages].map(rows);
    quote! {
        State {
            name: #name, kind: StateKind::#kind, path: &[#(#path),*], initial: #initial, end: #end,
            default_leaf: #default_leaf, lane: #lane, lanes: #lanes, history: #history,
            entries: #entries, exits: #exits, armed: #armed, messages: #messages,
        }
    }
}

fn trigger(tables: &Tables, row: &TriggerRow) -> TokenStream {
    let written = row.written;
    let (kind, text, polling) = (variant(written.kind), &written.text, variant(written.polling));
    let query = written.expression().filter(|_| written.kind.is_watched()).or(written.guard());
    let reads_self = query.is_some_and(|code| {
        code.self_token.is_some() || tables.graph.chart.reads_data(row.state, written.scope, code)
    });
    let fields = [
        ("kind", true, quote!(TriggerKind::#kind)),
        ("state", true, state_id(row.state)),
        ("text", true, quote!(#text)),
        ("edges", true, rows(&row.edges)),
        ("timer", row.timer > 0, number(row.timer).into_token_stream()),
        ("subscription", row.subscription > 0, number(row.subscription).into_token_stream()),
        ("memo", row.memo.is_some(), option(row.memo.map(number))),
        ("expression", row.expression != Site::default(), site(row.expression)),
        ("block", row.block != Site::default(), site(row.block)),
        flag("is_guarded", written.guard().is_some()),
        flag("reads_self", reads_self),
        flag("reads_states", query.is_some_and(|code| !code.tested.is_empty())),
        ("polling", written.polling != Polling::Unmarked, quote!(Polling::#polling)),
        flag("is_shuffled", written.is_shuffled),
        flag("has_fixed_period", written.is_shuffled && syn::parse_str::<syn::Lit>(text).is_ok()),
        flag("resumes", written.resume.is_some()),
    ];
    differing("Trigger", fields)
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
