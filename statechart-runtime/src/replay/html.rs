//! The page around a recording. The modules in `page/` bring it to life.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Map, json};

use super::{ReplayPage, archive, contents};
use crate::chart::{Layout, StateKind};
use crate::diagram::boxes::{self, EdgeLine, StateBox};

/// Nothing in the page can reach a network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; \
                      style-src 'unsafe-inline'; img-src data: blob:";

macro_rules! modules {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("page/", $name)))),*] };
}

const MODULES: &[(&str, &str)] = &modules!(
    "address.js" "archive.js" "census.js" "charts.js" "clock.js" "controls.js" "dom.js" "finder.js"
    "geometry.js" "history.js" "inspector.js" "layers.js" "legend.js" "main.js" "map.js"
    "markers.js"
    "network.js" "palette.js" "player.js" "plots.js" "recording.js" "scene.js" "sequence.js"
    "stations.js" "viewport.js"
);

/// Lets the modules import each other by name, although they have no files.
fn import_map() -> String {
    let entry = |(name, code): &(&str, &str)| {
        // Errors then name the module, and not its whole address.
        let code = format!("{code}//# sourceURL=replay/{name}");
        let address = format!("data:text/javascript;base64,{}", archive::encode(code.as_bytes()));
        (format!("replay/{name}"), address.into())
    };
    json!({ "imports": MODULES.iter().map(entry).collect::<Map<_, _>>() }).to_string()
}

pub(super) fn page(page: &ReplayPage) -> Markup {
    let recording = &page.recording;
    let title = &recording.settings.title;
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(boxes::STYLE)) (PreEscaped(include_str!("page/style.css"))) }
                script type="importmap" { (PreEscaped(import_map())) }
            }
            body {
                header { h1 { (title) } (notices(page)) }
                p #loading { "Opening the recording. This takes JavaScript, and a browser from 2023 or later." }
                (PreEscaped(include_str!("page/body.html")))
                @for layout in &recording.agents.charts { template.boxes { (chart(layout)) } }
                script #recording type="application/octet-stream" { (PreEscaped(contents::pack(page))) }
                script type="module" { (PreEscaped("import 'replay/main.js';")) }
            }
        }
    }
}

fn notices(page: &ReplayPage) -> Markup {
    let recording = &page.recording;
    let only = &recording.settings.only;
    html! {
        @if let Some(failure) = &recording.failure {
            #failure.notice role="alert" {
                p { b { "The run failed: " } (failure.text) }
                @if failure.time > recording.end {
                    p { "That was after the recording had ended. Record a later window of time to see it." }
                }
                #concerned.chips {}
            }
        }
        @for warning in &page.warnings { p.notice.warning { b { "Warning: " } (warning) "." } }
        @if !only.is_empty() { p #only.note { "Recorded only: " (only.join(", ")) } }
    }
}

fn chart(layout: &Layout) -> Markup {
    let states = layout.states.iter().map(|state| StateBox {
        name: state.name,
        parent: state.parent().map(|parent| parent.index()),
        is_parallel: state.kind == StateKind::Parallel,
        is_final: state.kind == StateKind::Final,
        is_unvisited: false,
        shade: 0.0,
        remark: html! { span.remark {} },
    });
    let edges = layout.edges.iter().enumerate().map(|(number, edge)| EdgeLine {
        ends: (edge.from.index(), edge.to.index()),
        keyword: crate::diagram::keyword(layout.trigger(edge.trigger)),
        trigger: layout.trigger(edge.trigger).text,
        remark: html! { i data-edge=(number) {} },
    });
    html! { .chart { (boxes::draw(&states.collect::<Vec<_>>(), &edges.collect::<Vec<_>>())) } }
}
