use crate::pipeline;

fn errors(input: &str) -> Vec<String> {
    let output = pipeline::expand(input.parse().unwrap()).to_string();
    let texts = output.split("compile_error ! (\"").skip(1);
    texts.map(|it| it.split(['\\', '"']).next().unwrap().to_owned()).collect()
}

fn chart_using(part: &str) -> String {
    format!("chart Order for Shop {{ initial Top; state Top = {part}; }}")
}

#[test]
fn a_part_that_doubles_at_each_level_is_refused_before_it_is_expanded() {
    let level =
        |n: usize| format!("part P{} {{ initial A; state A = P{n}; state B = P{n}; }}", n + 1);
    let parts: String = (0..60).map(level).collect();
    let input = format!("part P0 {{ initial A; state A; }} {parts} {}", chart_using("P60"));
    assert_eq!(errors(&input), ["`P60` would take the chart past its limits"]);
}

#[test]
fn parts_that_contain_each_other_are_one_error() {
    let parts = "part A { initial X; state X = B; } part B { initial Y; state Y { initial Z; state Z = A; } }";
    assert_eq!(errors(&format!("{parts} {}", chart_using("A"))), ["the part `A` contains itself"]);
}

#[test]
fn a_mistake_in_a_part_is_one_error_however_often_that_is_used() {
    let parts = "part Inner { initial A; state A { onTimeout(1) => A; } }
        part Outer { initial X; state X = Inner; state Y = Inner; }";
    assert_eq!(errors(&format!("{parts} {}", chart_using("Outer"))).len(), 1);
}
