use syn::{Expr, ExprLit, Item, Lit};

use crate::pipeline;

#[test]
fn the_enum_shows_the_tree_as_text_that_no_expression_can_leave() {
    let chart = r#"
        /// Presses plates.
        chart Duty for Press {
            initial Up;
            state Up {
                initial Idle;
                state Idle { onSignal("
```
<b>") { if odd { transitionTo(Done) } else { transitionTo(reenter(Up)) } } }
            }
            final Done;
        }
    "#;
    let file: syn::File = syn::parse2(pipeline::expand(chart.parse().unwrap())).unwrap();
    let Some(Item::Enum(declaration)) = file.items.last() else {
        panic!("the enum comes last");
    };
    let docs =
        declaration.attrs.iter().filter_map(|it| match &it.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        });
    let expected = r#" Presses plates.

 # Chart

 ```text
 initial Up
 state Up
     initial Idle
     state Idle
         onSignal(" ``` <b>") => Done | reenter(Up)
 final Done
 ```"#;
    assert_eq!(docs.collect::<Vec<_>>().join("\n"), expected);
}
