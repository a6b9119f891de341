//! Describes a recording to the page. `page/recording.js` has the same structure as types.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_json::{Value, json};

use super::ReplayPage;
use super::archive::Archive;
use crate::chart::{Layout, StateKind};
use crate::recording::{Recording, Unit};

const WORD: &str = "u32";

pub(super) fn pack(page: &ReplayPage) -> String {
    let (recording, around) = (&page.recording, &page.surroundings);
    let Recording { agents, texts, .. } = recording;
    let mut archive = Archive::default();
    let mut configurations: Vec<_> = agents.configurations.iter().collect();
    configurations.sort_by_key(|(_, number)| **number);
    let configurations = configurations.into_iter().map(|((chart, states, is_running), _)| {
        let states: Vec<_> = states.iter().map(|state| state.0).collect();
        json!({ "chart": chart, "states": states, "isRunning": is_running })
    });
    let spaces = around.spaces.iter().map(|space| {
        let mut description = space.description.clone();
        description["moves"] =
            archive.table(&space.moves, ("f32", ["x", "y", "u", "v"]), ["until"]);
        description
    });
    let spaces: Value = spaces.collect();
    let layers = around.layers.iter();
    let layers =
        layers.map(|(name, space, fill)| json!({ "name": name, "space": space, "fill": fill }));
    let stations =
        around.stations.iter().map(|(name, agent)| json!({ "name": name, "agent": agent }));
    let series =
        around.series.iter().map(|one| json!({ "name": one.name, "station": one.station }));
    let failure = recording.failure.as_ref().map(|failure| {
        let agents: Vec<_> = failure.agents.iter().map(|agent| agent.0).collect();
        json!({ "time": failure.time, "agents": agents })
    });
    let contents = json!({
        "start": recording.start,
        "end": recording.end,
        "unit": match recording.unit {
            Unit::Unknown => Value::Null,
            Unit::Lasts(unit) => unit.as_secs_f64().into(),
            #[cfg(feature = "check")]
            Unit::Move => "move".into(),
        },
        "failure": failure,
        "scenery": scenery(recording, &mut archive),
        "times": archive.numbers(recording.steps.times.iter().copied()),
        "texts": {
            "bytes": archive.bytes(texts.all.as_bytes()),
            "ends": archive.words(texts.ends.iter().copied()),
        },
        "agents": {
            "name": archive.words(agents.all.iter().map(|agent| agent.name)),
            "type": archive.words(agents.all.iter().map(|agent| agent.type_name)),
            "born": archive.words(agents.all.iter().map(|agent| agent.born)),
            "gone": archive.words(agents.all.iter().map(|agent| agent.gone)),
        },
        "charts": agents.charts.iter().map(|layout| chart(layout)).collect::<Value>(),
        "configurations": configurations.collect::<Value>(),
        "states": archive.table(&agents.states, (WORD, ["configuration"]), []),
        "transitions": archive.table(&agents.transitions, (WORD, ["chart", "edge"]), []),
        "messages": archive.table(&agents.messages, (WORD, ["sender", "text", "fate"]), ["sent"]),
        "timers": archive.table(&agents.timers, (WORD, ["trigger"]), ["due"]),
        "mail": archive.table(&agents.mail, (WORD, ["count", "text"]), []),
        "data": archive.table(&agents.data, (WORD, ["text", "ofStates"]), []),
        "spaces": spaces,
        "layers": layers.collect::<Value>(),
        "cells": archive.table(&around.cells, (WORD, ["cell", "text"]), []),
        "links": archive.table(&around.links, (WORD, ["from", "to", "exists"]), []),
        "stations": stations.collect::<Value>(),
        "requests": archive.table(&around.requests, (WORD, ["holder", "verb", "ended"]), []),
        "series": series.collect::<Value>(),
        "values": archive.table(&around.values, (WORD, []), ["value"]),
    });
    archive.finish(&contents)
}

fn chart(layout: &Layout) -> Value {
    let states = layout.states.iter().map(|state| {
        json!({
            "name": state.name,
            "parent": state.parent().map(|parent| parent.0),
            "isLeaf": !matches!(state.kind, StateKind::Composite | StateKind::Parallel),
            "lane": state.lane,
        })
    });
    let triggers = layout.triggers.iter();
    let triggers = triggers.map(|it| json!({ "state": it.state.0, "text": it.to_string() }));
    let edges = layout.edges.iter();
    let edges =
        edges.map(|it| json!({ "from": it.from.0, "to": it.to.0, "trigger": it.trigger.0 }));
    json!({
        "name": layout.name(),
        "states": states.collect::<Value>(),
        "triggers": triggers.collect::<Value>(),
        "edges": edges.collect::<Value>(),
    })
}

fn scenery(Recording { settings, .. }: &Recording, archive: &mut Archive) -> Value {
    let places =
        settings.places.iter().map(|(name, (x, y))| json!({ "name": name, "x": x, "y": y }));
    let markers =
        settings.markers.iter().map(|(name, marker)| json!([name, format!("{marker:?}")]));
    let picture = settings.background.as_deref().zip(settings.background_type());
    json!({
        "places": places.collect::<Value>(),
        "markers": markers.collect::<Value>(),
        "colours": settings.colours,
        "background": picture.map(|(bytes, kind)| json!({ "type": kind, "bytes": archive.bytes(bytes) })),
    })
}

/// Warns of each marker and colour that is for nothing in the recording.
pub(super) fn unknown_names(page: &ReplayPage) -> Vec<String> {
    let Recording { settings, agents, texts, .. } = &page.recording;
    let types: BTreeSet<_> = agents.all.iter().map(|agent| agent.type_name).collect();
    let is_type = |name: &str| types.iter().any(|&text| texts.get(text) == name);
    let has_colour = |name: &str| {
        agents.charts.iter().flat_map(|layout| layout.states).any(|state| state.name == name)
            || page.surroundings.layers.iter().any(|layer| layer.0 == name)
            || is_type(name)
    };
    let markers = settings.markers.iter().filter(|(name, _)| !is_type(name));
    let colours = settings.colours.iter().filter(|(name, _)| !has_colour(name));
    // What has not been chosen may well have the name.
    let all = markers
        .map(|(name, _)| format!("there is a marker for `{name}`, but no agent of that type"))
        .chain(colours.map(|(name, _)| {
            format!("there is a colour for `{name}`, but no such state, type or layer")
        }));
    all.filter(|_| settings.only.is_empty()).collect()
}
