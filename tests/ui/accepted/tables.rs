//! What can be read from the generated enum and its tables.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use statechart::Chart;

use super::strict::{
    Crew, Duty, Excused, Order, PartlyExcused, Press, Pump, Upkeep, private_chart,
};

#[test]
fn the_enum_is_ordered_as_declared_and_takes_further_derives() {
    assert!(Duty::STATES.is_sorted());
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    assert_ne!(hasher.hash_one(Duty::Idle), hasher.hash_one(Duty::Busy));
    assert_eq!(Duty::default(), Duty::Scrapped);
}

#[test]
fn charts_for_one_agent_are_values_of_one_type() {
    let charts = [Duty::CHART, Excused::CHART, PartlyExcused::CHART, private_chart()];
    assert_eq!(
        charts.map(statechart::Statechart::name),
        ["Duty", "Excused", "PartlyExcused", "Private"]
    );
}

#[test]
fn every_edge_is_in_the_tables_with_the_text_of_its_trigger() {
    let layout = Duty::CHART.layout();
    let edges = layout.edges.iter().map(|edge| {
        let [from, to] = [edge.from, edge.to].map(|it| layout.states[it.index()].name);
        let trigger = &layout.triggers[edge.trigger.index()];
        format!("{from} {:?}({}) {:?} {to}", trigger.kind, trigger.text, edge.kind)
    });
    assert_eq!(
        edges.collect::<Vec<_>>(),
        [
            "Duty Signal(ALARM.at(1)) Plain Down",
            "Open Condition(isIn(Busy) && self.speed > cx.world().0) Plain Scrapped",
            "Open Rate(cx.world().1) Plain Down",
            "Idle Message(Order::Job(name) if !name.is_empty()) Plain Busy",
            "Busy Timeout(Duration::from_secs(8)) Plain Idle",
            "Down Timeout(Some(2.0)) DeepHistory Open",
            "Down Signal(ALARM) History Open",
            "Down Message(Order::Speed(0)) Reenter Down",
        ]
    );
}

#[test]
fn a_chart_that_starts_deep_in_one_region_enters_the_others() {
    let mut machine = super::started::<Duty>(Press::default());
    assert!(machine.is_in(Duty::Idle) && machine.is_in(Duty::Dial));
    machine.send(Order::Job("plate".into())).unwrap();
    machine.send(Order::Speed(1)).unwrap();
    assert_eq!(machine.state(), Some(Duty::Scrapped));
}

#[test]
fn a_grant_leads_to_the_target_of_its_seize() {
    let mut model = statechart::Model::new(());
    let crew = model.add_resource(Crew, None, 1);
    let pumps = [(); 2].map(|()| model.add(Pump(crew), Upkeep::CHART));
    model.run_until(1.0).unwrap();
    assert_eq!(pumps.map(|it| model.state_name(it).unwrap()), ["Repair", "Waiting"]);
}
