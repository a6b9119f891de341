//! Packs a recording's columns into the bytes that `page/archive.js` reads.
//!
//! The columns come first, each at a multiple of eight bytes. Then comes the contents as JSON, which
//! names each column by its type, offset and length, and last the length of that JSON.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use base64::Engine;
use serde_json::{Map, Value, json};

use crate::recording::{Row, Table};

/// The fastest level of compression.
const LEVEL: u8 = 1;

#[derive(Default)]
pub(super) struct Archive {
    bytes: Vec<u8>,
}

impl Archive {
    fn column<const SIZE: usize>(
        &mut self,
        of_type: &str,
        items: impl Iterator<Item = [u8; SIZE]>,
    ) -> Value {
        let start = self.bytes.len().next_multiple_of(8);
        self.bytes.resize(start, 0);
        items.for_each(|item| self.bytes.extend_from_slice(&item));
        json!({ "column": of_type, "start": start, "length": (self.bytes.len() - start) / SIZE })
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Value {
        self.column("u8", bytes.iter().map(|&byte| [byte]))
    }

    pub fn words(&mut self, words: impl Iterator<Item = u32>) -> Value {
        self.column("u32", words.map(u32::to_le_bytes))
    }

    pub fn numbers(&mut self, numbers: impl Iterator<Item = f64>) -> Value {
        self.column("f64", numbers.map(f64::to_le_bytes))
    }

    /// Its rows by key and then by step, with `starts` to say where those of each key begin.
    /// Its words are of the type `word_type`.
    pub fn table<const WORDS: usize, const NUMBERS: usize>(
        &mut self,
        table: &Table<WORDS, NUMBERS>,
        (word_type, words): (&str, [&str; WORDS]),
        numbers: [&str; NUMBERS],
    ) -> Value {
        let keys = table.rows.iter().map(|row| row.key as usize + 1).max().unwrap_or(0);
        let mut starts = alloc::vec![0u32; keys + 1];
        table.rows.iter().for_each(|row| starts[row.key as usize + 1] += 1);
        (0..keys).for_each(|key| starts[key + 1] += starts[key]);
        let (mut sorted, mut next): (Vec<Row<WORDS, NUMBERS>>, _) =
            (table.rows.clone(), starts.clone());
        for row in &table.rows {
            sorted[next[row.key as usize] as usize] = *row;
            next[row.key as usize] += 1;
        }

        let mut columns = Map::new();
        columns.insert("starts".into(), self.words(starts.into_iter()));
        columns.insert("step".into(), self.words(sorted.iter().map(|row| row.step)));
        for (place, name) in words.into_iter().enumerate() {
            let column = sorted.iter().map(|row| row.words[place].to_le_bytes());
            columns.insert(name.into(), self.column(word_type, column));
        }
        for (place, name) in numbers.into_iter().enumerate() {
            columns.insert(name.into(), self.numbers(sorted.iter().map(|row| row.numbers[place])));
        }
        columns.into()
    }

    /// Its size, a space, and its bytes compressed with zlib and in Base64.
    pub fn finish(mut self, contents: &Value) -> String {
        let contents = contents.to_string();
        self.bytes.extend(contents.as_bytes());
        self.bytes.extend((contents.len() as u32).to_le_bytes());
        let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&self.bytes, LEVEL);
        alloc::format!("{} {}", self.bytes.len(), encode(&compressed))
    }
}

pub(super) fn encode(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}
