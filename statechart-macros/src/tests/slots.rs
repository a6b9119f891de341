use quote::quote;

use super::accepted;

#[test]
fn substates_overlap_and_regions_follow_each_other() {
    let chart = quote! {
        chart Duty for Press {
            initial Open;
            onSignal(ALARM) {}
            parallel Open {
                onTimeout(1) => Down;
                state Work {
                    initial Idle;
                    state Idle { onRate(1.0) {} every(1) {} }
                    state Busy { #[resume] onTimeout(1) {} }
                }
                state Shift { onCondition(true) {} seize(crew) {} }
            }
            state Down { onTimeout(1) => deepHistory(Open); }
        }
    };
    let inspected = accepted(chart, |tables, _| {
        let lanes: Vec<_> = tables.states.iter().map(|it| (it.lane, it.lanes)).collect();
        assert_eq!(lanes, [(0, 2), (0, 2), (0, 1), (0, 1), (0, 1), (1, 1), (0, 1)]);
        let timers: Vec<_> = tables.triggers.iter().map(|it| it.timer).collect();
        assert_eq!(timers, [0, 0, 1, 2, 1, 0, 3, 0]);
        let subscriptions: Vec<_> = tables.triggers.iter().map(|it| it.subscription).collect();
        assert_eq!(subscriptions, [0, 0, 1, 0, 0, 2, 3, 0]);
        let memos: Vec<_> = tables.triggers.iter().filter_map(|it| it.memo).collect();
        assert_eq!(memos, [0, 1]);
        let needs = &tables.needs;
        [needs.lanes, needs.timers, needs.subscriptions, needs.memos, needs.history]
    });
    assert_eq!(inspected, Some([2, 4, 4, 2, 2]));
}
