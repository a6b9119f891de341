use crate::pipeline;

/// rust-analyzer completes a name by expanding the chart a second time with a word at the cursor,
/// and looking at that word's offset in the first expansion.
#[test]
fn a_word_at_the_cursor_changes_no_output_before_it() {
    let items = [
        "onEntry { self.$ }",
        "onEntry { cx.$ transitionTo(Busy); }",
        "onTimeout(cx.$) => Busy;",
        "onCondition(self.$) => Nowhere;",
        "onMessage(Order::$)",
        "let since: f64 = cx.$;",
        "let job: Job = Job; onEntry { job.$ }",
        "onTimeout(1) => Full(self.$, 2);",
        "onAwait(reply = self.$) => Busy;",
        "onAwait(reply = self.call()) { reply.$ }",
        "onAwait(async |p| { p.$ }) {}",
        "onMessage(Order::Job(_) if self.$) {}",
    ];
    for item in items {
        let [before, after] = ["", "word"].map(|word| {
            let item = item.replace('$', word);
            let chart = format!(
                "chart Duty for Press {{ initial Idle; state Idle {{ {item} }} state Busy; state Full(a: u8, b: u8); }}"
            );
            pipeline::expand(chart.parse().unwrap()).to_string().replace(' ', "")
        });
        let (prefix, _) = after.split_once("word").unwrap();
        assert!(before.starts_with(prefix), "{item}");
        assert!(!prefix.contains("enumDuty"), "{item}");
    }
}
