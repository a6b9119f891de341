//! The fields of the user's struct of parameters, found and changed by name through serde.
//!
//! The struct is held as a CBOR value because, unlike JSON, that keeps infinity and the fields' order.

use std::any::{Any, type_name};
use std::sync::Arc;

use ciborium::Value;
use ciborium::value::Error::Custom;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::input::table::plain_name;

/// The user's struct, without its type.
pub(crate) type Shared = Arc<dyn Any + Send + Sync>;

/// A position among the fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FieldId(usize);

/// Some fields, each with a value in place of its default.
pub(super) type Changes = Vec<(FieldId, Value)>;

#[derive(Clone)]
pub(crate) struct Fields {
    defaults: Value,
    /// Those of inner structs and lists are included, as `staff.nurses` and `shifts.0`.
    leaves: Vec<Leaf>,
    deserialize: fn(&Value) -> Result<Shared, String>,
}

#[derive(Clone)]
struct Leaf {
    name: String,
    /// Its position at each level of the struct.
    path: Vec<usize>,
    default: Value,
}

impl Fields {
    pub fn new<P>(defaults: &P) -> Result<Self, String>
    where
        P: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static,
    {
        let refuse = |why: &str| format!("`{}` cannot be the parameters: {why}", type_name::<P>());
        let tree = Value::serialized(defaults).map_err(|Custom(why)| refuse(&why))?;
        if !tree.is_map() {
            return Err(refuse("it is not a struct with named fields"));
        }
        if tree.deserialized::<P>().map_err(|Custom(why)| refuse(&why))? != *defaults {
            return Err(refuse(
                "serde does not give it back unchanged; is a field skipped, or NaN?",
            ));
        }
        let mut leaves = Vec::new();
        collect_leaves(&tree, "", &[], &mut leaves);
        let deserialize = |tree: &Value| match tree.deserialized::<P>() {
            Ok(parameters) => Ok(Arc::new(parameters) as Shared),
            Err(Custom(why)) => Err(why),
        };
        Ok(Self { defaults: tree, leaves, deserialize })
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = FieldId> + use<> {
        (0..self.leaves.len()).map(FieldId)
    }

    pub(super) fn name(&self, field: FieldId) -> &str {
        &self.leaves[field.0].name
    }

    pub(super) fn value<'a>(&'a self, field: FieldId, changes: &'a Changes) -> &'a Value {
        let changed = changes.iter().find(|(one, _)| *one == field);
        changed.map_or(&self.leaves[field.0].default, |(_, value)| value)
    }

    pub(super) fn is_text(&self, field: FieldId) -> bool {
        self.leaves[field.0].default.is_text()
    }

    pub(super) fn takes_fractions(&self, field: FieldId) -> bool {
        self.leaves[field.0].default.is_float()
            || self.build(&vec![(field, Value::Float(0.5))]).is_ok()
    }

    /// Letter case does not matter, and a space or a hyphen is an underscore.
    pub(super) fn find(&self, name: &str) -> Option<FieldId> {
        let plain = plain_name(name);
        let exact = self.ids().find(|&field| self.name(field) == name);
        exact.or_else(|| self.ids().find(|&field| plain_name(self.name(field)) == plain))
    }

    pub(super) fn find_or_suggest(&self, name: &str) -> Result<FieldId, String> {
        self.find(name).ok_or_else(|| {
            let likeness = |leaf: &&Leaf| strsim::jaro_winkler(&plain_name(name), &leaf.name);
            let nearest = self.leaves.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let hint = nearest.map(|leaf| format!("; the nearest is `{}`", leaf.name));
            format!("there is no parameter `{name}`{}", hint.unwrap_or_default())
        })
    }

    /// The first reading of `text` that the field's type accepts.
    pub(super) fn parse(&self, field: FieldId, text: &str) -> Result<Value, String> {
        let (Leaf { name, default, .. }, text) = (&self.leaves[field.0], text.trim());
        let lower = text.to_lowercase();
        let number = text.parse::<f64>().ok().filter(|number| !number.is_nan());
        // A spreadsheet may write a whole number as 4.0.
        let whole = number.filter(|number| number.fract() == 0.0 && number.abs() < 9e15);
        let integer = text.parse::<i128>().ok().or(whole.map(|number| number as i128));
        let readings = [
            matches!(&*lower, "none" | "").then_some(Value::Null),
            integer.map(Value::from),
            number.map(Value::Float),
            lower.parse().ok().map(Value::Bool),
            Some(Value::Text(text.into())),
        ];
        let mut errors = Vec::new();
        for value in readings.into_iter().flatten() {
            match self.build(&vec![(field, value.clone())]) {
                Ok(_) => return Ok(value),
                Err(error) => errors.push(error),
            }
        }
        // serde's last complaint names the variants of an enum, and its first the width of a number.
        let (kind, error) = match default {
            Value::Integer(_) => ("a whole number", errors.first()),
            Value::Float(_) => ("a number", errors.first()),
            Value::Bool(_) => ("true or false", errors.first()),
            _ => ("another value", errors.last()),
        };
        Err(format!("`{name}` cannot be `{text}`; it takes {kind} ({})", error.map_or("", |e| e)))
    }

    /// The defaults with these changes, as the user's own type.
    pub(super) fn build(&self, changes: &Changes) -> Result<Shared, String> {
        let mut tree = self.defaults.clone();
        for (field, value) in changes {
            let path = self.leaves[field.0].path.iter();
            *path.fold(&mut tree, |node, &position| match node {
                Value::Map(entries) => &mut entries[position].1,
                Value::Array(items) => &mut items[position],
                _ => unreachable!("a path passes only through structs and lists"),
            }) = value.clone();
        }
        (self.deserialize)(&tree)
    }

    /// Each name with its default.
    #[cfg(feature = "cli")]
    pub fn defaults(&self) -> impl Iterator<Item = (&str, String)> {
        self.leaves.iter().map(|leaf| (&*leaf.name, text_of(&leaf.default)))
    }
}

/// A value as it would be typed.
pub(super) fn text_of(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Integer(number) => i128::from(*number).to_string(),
        Value::Text(text) => text.clone(),
        &Value::Float(number) => {
            // The 0.1 of an `f32` arrives here as 0.10000000149011612.
            let (text, narrow) = (number.to_string(), number as f32);
            let was_narrow =
                f64::from(narrow) == number && number.fract() != 0.0 && text.len() > 15;
            if was_narrow { narrow.to_string() } else { text }
        }
        other => format!("{other:?}"),
    }
}

fn collect_leaves(node: &Value, name: &str, path: &[usize], leaves: &mut Vec<Leaf>) {
    let children: Vec<_> = match node {
        Value::Map(entries) => entries.iter().map(|(key, child)| (text_of(key), child)).collect(),
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        _ => {
            return leaves.push(Leaf {
                name: name.into(),
                path: path.into(),
                default: node.clone(),
            });
        }
    };
    for (position, (key, child)) in children.into_iter().enumerate() {
        let name = if path.is_empty() { key } else { format!("{name}.{key}") };
        collect_leaves(child, &name, &[path, &[position]].concat(), leaves);
    }
}
