//! Reads the running totals of the recorded resources.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::ResourceStatistics;
use super::collect::{Sheet, name_of};
use super::snapshot::Slot;
use crate::resource::Resources;
use crate::sim::agent::Who;
use crate::sim::model::Core;

pub(super) fn collect(sheet: &mut Sheet<'_>) -> Result<Vec<ResourceStatistics<Slot>>, String> {
    let core = sheet.core;
    let Some(resources) = Resources::existing(core) else {
        return Ok(Vec::new());
    };
    let resources = resources.ledger.borrow();
    let mut names: Vec<_> = resources.lines.iter().flat_map(|line| &line.name).collect();
    names.sort_unstable();
    if let Some([name, _]) = names.array_windows().find(|[one, next]| one == next) {
        return Err(format!("two queues are both called `{name}`; give them different names"));
    }
    let servers = resources
        .lines
        .iter()
        .flat_map(|line| line.members.iter().map(move |server| (line, server)));
    let recorded =
        servers.filter(|(_, server)| core.meters_of(server.address.who()).next().is_some());
    let statistics = recorded.map(|(line, server)| {
        let (work, queue) = (server.usage_at(core.now()), line.usage_at(core.now()));
        let [on_shift, off_shift] = work.worked;
        ResourceStatistics {
            name: name_of(core, server.address),
            shared_queue: line.name.clone().map(Into::into),
            utilisation: sheet.value(on_shift / work.staffed),
            queue_length: sheet
                .level(queue.length / (core.now() - queue.since), line.queued as f64),
            waiting_time: sheet.value(queue.waited / queue.granted as f64),
            served: sheet.value(work.served as f64),
            given_up: sheet.value(queue.given_up as f64),
            left_waiting: Some(sheet.value(line.waiting.len() as f64)),
            oldest_wait: Some(sheet.value(resources.oldest_wait(line, core.now()))),
            off_shift_work: sheet.value(off_shift),
        }
    });
    Ok(statistics.collect())
}

pub(super) fn clear(core: &Core) {
    if let Some(resources) = Resources::existing(core) {
        for line in &mut resources.ledger.borrow_mut().lines {
            line.clear_usage(core.now());
        }
    }
}

/// These agents have just been given a meter. Resources that had none start their totals now.
pub(super) fn start(core: &Core, agents: impl IntoIterator<Item = Who>) {
    if let Some(resources) = Resources::existing(core) {
        for who in agents.into_iter().filter(|&who| core.meters_of(who).count() == 1) {
            resources.ledger.borrow_mut().start_recording(core, core.address(who));
        }
    }
}
