//! Ending a run from inside, and giving it another future.

use super::{Model, extensions};
use crate::agent::{Cx, Scope};

impl<S: Scope> Cx<'_, S> {
    /// Ends the model's run, without an error, once this instant's other events have run.
    /// The clock then stays here, whatever [`Model::run_until`] is given.
    pub fn end_run(&self) {
        if let Some(model) = self.backend.model_for("`end_run`") {
            model.state.agenda.end_run();
        }
    }
}

impl<W: 'static> Model<W> {
    /// Whether [`Cx::end_run`] has been called.
    pub fn has_ended(&self) -> bool {
        self.sim.state.agenda.has_ended.get()
    }

    /// Changes every random stream from now on. Models with one past have independent futures for
    /// different numbers, and the same for the same. What has been drawn, such as a delay that is
    /// running, belongs to the past. Rates and Poisson arrivals have no memory, and draw again.
    pub fn reseed(&mut self, future: u64) {
        let salt = self.sim.seeds.reseed(future);
        let state = &mut self.sim.state;
        state.agents.types.get_mut().reseed(salt);
        for row in state.agents.all_slots().map(|slot| state.agents.row(slot)) {
            row.set_key(row.key().derive(salt.0));
        }
        state.reseed_rounds(salt);
        state.redraw_rates();
        extensions::reseed(state, salt);
    }
}
