//! A picture in Graphviz's DOT language.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Formatter};

use super::picture::{Node, Picture, Role};
use crate::chart::{StateId, StateKind};

const STYLE: &str = r##"    graph [compound=true, fontname="Helvetica", fontsize=13, labelloc=t, nodesep=0.45, ranksep=0.35, pad=0.2];
    node [shape=box, style="rounded,filled", fillcolor="#e4edfb", color="#3c5a8a", fontname="Helvetica", fontsize=13, height=0.4, margin="0.15,0.08"];
    edge [color="#4a5568", fontname="Helvetica", arrowsize=0.8];"##;

const TABLE: &str = r#"<table border="0" cellspacing="1" cellpadding="1">"#;
const ROW_START: &str = r#"<tr><td align="left"><font point-size="10">"#;
const ROW_END: &str = "</font></td></tr>";

/// How many characters a line of a label has before it breaks at the next space.
const LINE: usize = 32;

pub(super) struct Dot<'a>(pub &'a Picture);

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = self.0.layout.name();
        writeln!(f, "digraph \"{name}\" {{\n{STYLE}\n    label=<<b>{name}</b>>;")?;
        self.contents(f, StateId::ROOT)?;
        for (id, state) in (0..).map(StateId).zip(self.0.layout.states) {
            if let Some(initial) = state.initial {
                let (head, clip) = self.end(initial.into(), Side::Head);
                writeln!(f, "    {} -> {head} [{clip}weight=4];", self.dot_of(id))?;
            }
        }
        for (&(from, to), labels) in &self.0.arrows {
            // Graphviz puts a tail above its head, so this keeps states in declaration order.
            let (tail, tail_clip) = self.end(from.min(to), Side::Tail);
            let (head, head_clip) = self.end(from.max(to), Side::Head);
            let direction = if from <= to { "forward" } else { "back" };
            write!(f, "    {tail} -> {head} [{tail_clip}{head_clip}dir={direction}")?;
            if !labels.is_empty() {
                write!(f, ", label=<{TABLE}{}</table>>", rows(labels))?;
            }
            writeln!(f, "];")?;
        }
        writeln!(f, "}}")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Tail,
    Head,
}

impl Dot<'_> {
    fn contents(&self, f: &mut Formatter<'_>, id: StateId) -> fmt::Result {
        let layout = self.0.layout;
        let state = layout.state(id);
        let indent = "    ".repeat(state.depth() + 1);
        if state.initial.is_some() {
            let dot = self.dot_of(id);
            writeln!(
                f,
                "{indent}{dot} [shape=point, width=0.14, height=0.14, fillcolor=\"#3c5a8a\"];"
            )?;
        }
        for substate in layout.substates(id) {
            if !self.0.is_box(substate) {
                self.node(f, &indent, substate.into())?;
                continue;
            }
            let inner = layout.state(substate);
            let (name, title) = (inner.name, escape(&self.0.title(substate.into())));
            let kind = if inner.kind == StateKind::Parallel { " (parallel)" } else { "" };
            let border = if layout.is_region(substate) { "dashed" } else { "solid" };
            let fill = ["#ffffff", "#f5f8fd"][inner.depth() % 2];
            writeln!(f, "{indent}subgraph \"cluster {name}\" {{")?;
            writeln!(
                f,
                "{indent}    graph [label=<<b>{title}</b>{kind}>, labeljust=l, style=\"rounded,filled,{border}\", color=\"#3c5a8a\", fillcolor=\"{fill}\", margin=14];"
            )?;
            self.contents(f, substate)?;
            writeln!(f, "{indent}}}")?;
        }
        let mut markers = self.0.markers_in(id);
        markers.try_for_each(|marker| self.node(f, &indent, marker))
    }

    fn node(&self, f: &mut Formatter<'_>, indent: &str, node: Node) -> fmt::Result {
        let look = match node.role {
            Role::State if self.0.layout.is_region(node.state) => {
                ", style=\"rounded,filled,dashed\""
            }
            Role::State if self.0.layout.state(node.state).kind == StateKind::Final => {
                ", peripheries=2"
            }
            Role::State if self.0.layout.state(node.state).kind == StateKind::Done => {
                ", peripheries=2, fillcolor=white"
            }
            Role::State => "",
            Role::History | Role::DeepHistory => {
                ", shape=circle, fixedsize=true, width=0.4, fillcolor=white"
            }
            Role::Anywhere | Role::Beginning | Role::Reentry => {
                ", style=\"rounded,dotted\", fontsize=11, height=0.3"
            }
        };
        let mut label = escape(&self.0.title(node));
        if let notes @ [_, ..] = self.0.notes(node) {
            label = format!("{TABLE}<tr><td>{label}</td></tr>{}</table>", rows(notes));
        }
        writeln!(f, "{indent}{} [label=<{label}>{look}];", self.id(node))
    }

    fn name(&self, state: StateId) -> &str {
        self.0.unique_name(state).unwrap_or("(chart)")
    }

    /// No name has a space, so no two identifiers are the same.
    fn id(&self, node: Node) -> String {
        let name = self.name(node.state);
        format!("\"{name}{}\"", node.role.suffix().replace('_', " "))
    }

    fn dot_of(&self, state: StateId) -> String {
        format!("\"{} initial\"", self.name(state))
    }

    /// The leaf that is likely to be drawn lowest in a state.
    fn lowest(&self, id: StateId) -> StateId {
        let layout = self.0.layout;
        let substates = layout.substates(id);
        let lowest = match layout.state(id).kind {
            StateKind::Parallel => {
                substates.max_by_key(|&region| layout.state(region).end.0 - region.0)
            }
            _ => substates.last(),
        };
        lowest.map_or(id, |substate| self.lowest(substate))
    }

    /// Graphviz joins only nodes. An arrow to or from a box uses a node near its top or its
    /// bottom, with an attribute that cuts the arrow off at the border.
    fn end(&self, node: Node, side: Side) -> (String, String) {
        let layout = self.0.layout;
        if node.role != Role::State || !self.0.is_box(node.state) {
            return (self.id(node), String::new());
        }
        let state = layout.state(node.state);
        let (inner, attribute) = match side {
            Side::Tail => (self.id(self.lowest(node.state).into()), "ltail"),
            Side::Head if state.initial.is_some() => (self.dot_of(node.state), "lhead"),
            Side::Head => (self.end(StateId(node.state.0 + 1).into(), side).0, "lhead"),
        };
        (inner, format!("{attribute}=\"cluster {}\", minlen=2, ", state.name))
    }
}

/// As the rows of a table, with long lines broken.
fn rows(texts: &[String]) -> String {
    let mut html = String::new();
    for text in texts {
        let mut width = 0;
        html += ROW_START;
        for word in text.split(' ') {
            let length = word.chars().count();
            if width > 0 && width + length > LINE {
                html = html + ROW_END + ROW_START + "    ";
                width = 0;
            } else if width > 0 {
                html.push(' ');
            }
            width += length + 1;
            html += &escape(word);
        }
        html += ROW_END;
    }
    html
}

fn escape(text: &str) -> String {
    let mut html = String::new();
    text.chars().for_each(|character| push_escaped(&mut html, character));
    html
}

fn push_escaped(html: &mut String, character: char) {
    match character {
        '&' => *html += "&amp;",
        '<' => *html += "&lt;",
        '>' => *html += "&gt;",
        '"' => *html += "&quot;",
        ']' => *html += "&#93;",
        // Graphviz would replace `\N` and its like with names.
        '\\' => *html += "\\\\",
        _ if character.is_control() => html.push(' '),
        _ => html.push(character),
    }
}
