//! Recording a replay. What the page makes of a recording is tested in a browser, by `.ci/replay`.

mod limits;
mod machines;
mod messages;
mod pages;
mod town;

use base64::Engine;
use serde_json::Value;
use statechart::ReplayPage;

const NONE: f64 = u32::MAX as f64;

/// The recording in a page.
pub struct Contents {
    pub json: Value,
    bytes: Vec<u8>,
}

impl Contents {
    fn of(page: &ReplayPage) -> Self {
        Self::of_html(&page.to_html())
    }

    pub fn of_html(html: &str) -> Self {
        let packed = html.split("application/octet-stream\">").nth(1).unwrap();
        let packed =
            base64::prelude::BASE64_STANDARD.decode(packed.split([' ', '<']).nth(1).unwrap());
        let bytes = miniz_oxide::inflate::decompress_to_vec_zlib(&packed.unwrap()).unwrap();
        let (rest, length) = bytes.split_last_chunk().unwrap();
        let json = &rest[rest.len() - u32::from_le_bytes(*length) as usize..];
        Self { json: serde_json::from_slice(json).unwrap(), bytes }
    }

    /// The column at a JSON pointer.
    fn column(&self, pointer: &str) -> Vec<f64> {
        let column = self.json.pointer(pointer).unwrap();
        let [start, length] = ["start", "length"].map(|it| column[it].as_u64().unwrap() as usize);
        let bytes = &self.bytes[start..];
        match column["column"].as_str().unwrap() {
            "u32" => bytes.as_chunks().0[..length]
                .iter()
                .map(|it| u32::from_le_bytes(*it).into())
                .collect(),
            _ => bytes.as_chunks().0[..length].iter().map(|it| f64::from_le_bytes(*it)).collect(),
        }
    }

    fn text(&self, number: f64) -> String {
        let (ends, number) = (self.column("/texts/ends"), number as usize);
        let all = &self.bytes[self.json["texts"]["bytes"]["start"].as_u64().unwrap() as usize..];
        let start = number.checked_sub(1).map_or(0.0, |before| ends[before]);
        String::from_utf8(all[start as usize..ends[number] as usize].into()).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        self.column("/agents/name").into_iter().map(|name| self.text(name)).collect()
    }

    pub fn span(&self) -> [f64; 2] {
        ["start", "end"].map(|it| self.json[it].as_f64().unwrap())
    }

    /// One key's rows of a table, each as its time and its value in a column.
    fn rows(&self, table: &str, key: usize, column: &str) -> Vec<(f64, f64)> {
        let [starts, steps, values] =
            ["starts", "step", column].map(|it| self.column(&format!("/{table}/{it}")));
        let times = self.column("/times");
        let rows = starts.get(key + 1).map_or(0..0, |&end| starts[key] as usize..end as usize);
        rows.map(|row| (times[steps[row] as usize], values[row])).collect()
    }

    /// The same for the column `text`, with each row as `time: text`.
    fn texts(&self, table: &str, key: usize) -> Vec<String> {
        let text = |number| if number == NONE { String::new() } else { self.text(number) };
        let rows = self.rows(table, key, "text").into_iter();
        rows.map(|(time, number)| format!("{time}: {}", text(number).replace('\n', ";"))).collect()
    }

    /// An agent's messages, as `time: text from sender, fate`.
    fn messages(&self, agent: usize) -> Vec<String> {
        let [senders, fates] =
            ["sender", "fate"].map(|column| self.rows("messages", agent, column));
        let names = self.names();
        let describe = |(row, text)| {
            let ((_, sender), (_, fate)): ((f64, f64), (f64, f64)) = (senders[row], fates[row]);
            let sender = names.get(sender as usize).map_or("outside", String::as_str);
            match ["lost", "kept", "handled", "ignored"].get(fate as usize) {
                Some(fate) => format!("{text} from {sender}, {fate}"),
                None => format!("{text} emitted"),
            }
        };
        self.texts("messages", agent).into_iter().enumerate().map(describe).collect()
    }

    /// The names of those that a failure concerns.
    pub fn concerned(&self) -> Vec<String> {
        let (agents, names) = (self.json["failure"]["agents"].as_array().unwrap(), self.names());
        agents.iter().map(|agent| names[agent.as_u64().unwrap() as usize].clone()).collect()
    }
}
