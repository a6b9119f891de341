//! A picture as a Mermaid state diagram.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Formatter};

use super::picture::{Node, Picture, Role};
use crate::chart::{StateId, StateKind};

/// Names that Mermaid reads as its own, in any case.
const RESERVED: [&str; 14] = [
    "accdescr", "acctitle", "as", "class", "classdef", "click", "default", "href", "marker",
    "note", "root", "scale", "state", "style",
];

pub(super) struct Mermaid<'a>(pub &'a Picture);

impl fmt::Display for Mermaid<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Picture { layout, arrows, .. } = self.0;
        writeln!(f, "stateDiagram-v2")?;
        self.contents(f, StateId::ROOT)?;
        // Mermaid moves a state into the last box that mentions it, so arrows stand outside all.
        for (&(from, to), labels) in arrows {
            write!(f, "    {} --> {}", self.id(from), self.id(to))?;
            if !labels.is_empty() {
                write!(f, " : {}", lines(labels))?;
            }
            writeln!(f)?;
        }
        for (id, state) in (0..).map(StateId).zip(layout.states) {
            if state.kind == StateKind::Final {
                writeln!(f, "    {} --> [*]", self.id(id.into()))?;
            }
        }
        let holders = (0..layout.states.len()).map(|id| StateId(id as u16));
        let markers = holders.flat_map(|state| self.0.markers_in(state));
        let markers: Vec<_> = markers.map(|marker| self.id(marker)).collect();
        if !markers.is_empty() {
            writeln!(f, "    classDef marker fill:none,stroke-dasharray:3 3")?;
            writeln!(f, "    class {} marker", markers.join(","))?;
        }
        Ok(())
    }
}

impl Mermaid<'_> {
    fn contents(&self, f: &mut Formatter<'_>, id: StateId) -> fmt::Result {
        let layout = self.0.layout;
        let state = layout.state(id);
        let indent = "    ".repeat(state.depth() + 1);
        if let Some(initial) = state.initial {
            writeln!(f, "{indent}[*] --> {}", self.id(initial.into()))?;
        }
        if state.kind != StateKind::Parallel {
            let mut nodes = layout.substates(id).map(Node::from).chain(self.0.markers_in(id));
            nodes.try_for_each(|node| self.node(f, &indent, node))?;
            let mut outcomes =
                layout.substates(id).filter(|&it| layout.state(it).kind == StateKind::Done);
            return outcomes
                .try_for_each(|it| writeln!(f, "{indent}{} --> [*]", self.id(it.into())));
        }
        // All that stands between two dividers is drawn as a region, so a marker joins the region
        // that it belongs to, or the first.
        for (position, region) in layout.substates(id).enumerate() {
            if position > 0 {
                writeln!(f, "{indent}--")?;
            }
            self.node(f, &indent, region.into())?;
            let joins =
                |marker: &Node| marker.state == region || marker.state == id && position == 0;
            let mut markers = self.0.markers_in(id).filter(joins);
            markers.try_for_each(|marker| self.node(f, &indent, marker))?;
        }
        Ok(())
    }

    fn node(&self, f: &mut Formatter<'_>, indent: &str, node: Node) -> fmt::Result {
        let (id, title) = (self.id(node), escape(&self.0.title(node)));
        let notes = self.0.notes(node);
        let is_box = node.role == Role::State && self.0.is_box(node.state);
        match (id == title && notes.is_empty(), is_box) {
            (true, false) => write!(f, "{indent}{id}")?,
            (true, true) => write!(f, "{indent}state {id}")?,
            (false, _) => write!(f, "{indent}state \"{title}\" as {id}")?,
        }
        if is_box {
            writeln!(f, " {{")?;
            self.contents(f, node.state)?;
            write!(f, "{indent}}}")?;
        } else if !notes.is_empty() {
            write!(f, "\n{indent}{id} : {}", lines(notes))?;
        }
        writeln!(f)
    }

    /// The state's name wherever Mermaid takes that for an identifier.
    fn id(&self, node: Node) -> String {
        let suffix = node.role.suffix();
        match self.0.unique_name(node.state) {
            Some(name) if is_identifier(name) => format!("{name}{suffix}"),
            _ => format!("s_{}{suffix}", node.state.index()),
        }
    }
}

fn is_identifier(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    // Mermaid keeps identifiers in JavaScript objects, whose own members, such as `constructor`
    // and `toString`, never begin with a capital.
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric())
        && !RESERVED.contains(&lower.as_str())
        && !lower.starts_with("statediagram")
        && !lower.ends_with("direction")
}

fn lines(texts: &[String]) -> String {
    let escaped: Vec<_> = texts.iter().map(|text| escape(text)).collect();
    escaped.join("<br>")
}

/// A label passes through Mermaid's grammar, Markdown and HTML, so only what none of them reads
/// is left as it is.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let follows = |word: &str| {
            let last = before.get(at.saturating_sub(word.len())..);
            last.is_some_and(|last| last.eq_ignore_ascii_case(word))
        };
        let is_plain = match character {
            // `direction LR` is a statement wherever it stands, and `www.` begins a link.
            ' ' => !follows("direction"),
            '.' => !follows("www"),
            '_' => {
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
            }
            _ => character.is_alphanumeric() || "(),=+-/!?'".contains(character),
        };
        if is_plain {
            escaped.push(character);
        } else {
            escaped += &format!("#{};", u32::from(character));
        }
    }
    escaped
}
