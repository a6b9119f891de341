//! What the emitting of a chart's user code shares.

use proc_macro2::TokenStream;

use super::code::Rewriter;
use super::methods::Methods;
use crate::lower::{Tables, TriggerRow};

pub struct Emitter<'a> {
    pub tables: &'a Tables<'a>,
    pub methods: Methods<'a>,
}

impl<'a> Emitter<'a> {
    pub fn new(tables: &'a Tables<'a>) -> Self {
        Self { tables, methods: Methods::new(tables.graph.chart) }
    }

    pub fn rewriter(&self, row: &'a TriggerRow) -> Rewriter<'a> {
        Rewriter { graph: self.tables.graph, requests: &row.requests }
    }

    pub fn lints(&self, row: &TriggerRow) -> TokenStream {
        let mut lints = self.tables.graph.chart.lints(row.state);
        lints.extend(row.written.lints.iter().cloned());
        lints
    }
}
