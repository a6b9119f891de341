use statechart::prelude::*;

#[derive(Agent)]
struct Client {
    is_late: bool,
}

impl Client {
    fn wait(&mut self, cx: &Cx<Self>) {
        cx.draw_delay(|cx| {
            self.is_late = cx.now() > 9.0;
            1.0
        });
    }
}

fn main() {}
