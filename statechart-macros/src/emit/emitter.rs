//! What the emitting of a chart's user code shares.

use proc_macro2::TokenStream;

use super::code::Rewriter;
use super::fields;
use super::methods::Methods;
use crate::lower::{Tables, TriggerRow};

pub struct Emitter<'a> {
    pub tables: &'a Tables<'a>,
    pub methods: Methods<'a>,
}

impl<'a> Emitter<'a> {
    pub fn new(tables: &'a Tables<'a>) -> Self {
        Self { tables, methods: Methods::new(tables) }
    }

    pub fn rewriter(&self, row: &'a TriggerRow) -> Rewriter<'a> {
        Rewriter { tables: self.tables, requests: &row.requests }
    }

    /// Statements that let a trigger's code see its data.
    pub fn bindings(&self, row: &TriggerRow) -> TokenStream {
        fields::bindings(self.tables, (row.state, row.written.scope), |_| true)
    }

    pub fn lints(&self, row: &TriggerRow) -> TokenStream {
        let mut lints = self.tables.graph.chart.lints(row.state);
        lints.extend(row.written.lints.iter().cloned());
        lints
    }
}
