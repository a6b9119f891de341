//! Gives the rows of a table to a struct of the user's, through serde.

use std::cell::Cell;
use std::path::Path;

use serde::de::value::{Error, MapDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::InputError;
use super::table::{Row, Table, plain_name};

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, InputError> {
    let mut fields = None;
    let _ = T::deserialize(FieldNames(&mut fields));
    let fields = fields.ok_or_else(|| {
        InputError(format!(
            "`{}` cannot be a row: it is not a plain struct with named fields",
            std::any::type_name::<T>()
        ))
    })?;
    let (table, columns) = Table::open(path, fields)?;
    if let (Some(name), true) = (fields.first(), columns.iter().all(Option::is_none)) {
        return Err(table.lacks(name));
    }
    table.check_rows()?;
    let read = |row: &Row| {
        let current = Cell::new(None);
        let cells = fields.iter().zip(&columns).filter_map(|(&name, &column)| {
            current.set(column);
            Some((name, Value { table: &table, text: row.cell(column?) }))
        });
        // Whatever fails after the last cell is about the whole row.
        let cells = cells.chain(std::iter::from_fn(|| current.take().and(None)));
        let value = T::deserialize(MapDeserializer::new(cells));
        value.map_err(|why: Error| match current.get() {
            Some(column) => table.error(row, column, why),
            None => {
                table.error_in(row, why.to_string().replace("missing field", "there is no column"))
            }
        })
    };
    table.rows.iter().map(read).collect()
}

/// Learns what a struct's fields are called, and gives it nothing.
struct FieldNames<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for FieldNames<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("only the names are wanted"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = Some(fields);
        self.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// One cell, which is read as whatever its field asks for.
struct Value<'a> {
    table: &'a Table,
    text: &'a str,
}

impl<'de> IntoDeserializer<'de> for Value<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! forward_to {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Value<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.text)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.table.number(self.text).map_err(Error::custom)?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Ok(whole) = self.text.parse() {
            return visitor.visit_u64(whole);
        } else if let Ok(negative) = self.text.parse() {
            return visitor.visit_i64(negative);
        }
        // A spreadsheet may write a whole number as 4.0.
        let number = self.table.number(self.text).map_err(Error::custom)?;
        let is_whole = number.fract() == 0.0 && number.abs() < 9e15;
        if is_whole { visitor.visit_i64(number as i64) } else { visitor.visit_f64(number) }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &*self.text.to_lowercase() {
            "true" | "yes" | "1" => visitor.visit_bool(true),
            "false" | "no" | "0" => visitor.visit_bool(false),
            _ => visitor.visit_str(self.text),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.text.is_empty() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let exact = variants.iter().find(|&&name| name == self.text);
        let variant = exact
            .or_else(|| variants.iter().find(|name| plain_name(name) == plain_name(self.text)));
        visitor.visit_enum(variant.unwrap_or(&self.text).into_deserializer())
    }

    forward_to!(deserialize_f64: deserialize_f32);
    forward_to!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32);
    forward_to!(deserialize_i64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }
}
