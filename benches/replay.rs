//! What recording costs, with 10,000 agents that move. It leaves its pages in `target/tmp/replay`,
//! and `.ci/replay/run bench` goes on to time them in a browser.

use std::fs;
use std::path::Path;
use std::time::Instant;

use statechart::prelude::*;
use statechart::space::{Edges, Grid, Moore, Plane};

const AGENTS: u32 = 10_000;

#[derive(Agent, Debug)]
struct Walker {
    square: Plane,
    trips: u32,
}

statechart! {
    chart Stroll for Walker {
        initial Resting;
        state Resting { onTimeout(cx.exponential(0.2)) => Walking; }
        state Walking {
            onExit { self.trips += 1; }
            onAwait(cx.travel(self.square, cx.plane(self.square).random_point(), 100.0)) => Resting;
        }
    }
}

#[derive(Agent)]
struct Hopper(Grid);

statechart! {
    chart Hop for Hopper {
        initial Alive;
        state Alive {
            initial Well;
            #[shuffle] every(1.0) {
                let field = cx.grid(self.0);
                field.random_cell_around(cx.me(), Moore(1)).inspect(|&cell| field.place(cx.me(), cell));
            }
            state Well { onRate(0.02) => Ill; }
            state Ill { onTimeout(10.0) => Well; }
        }
    }
}

fn walkers() -> Model<()> {
    let mut model = Model::new(());
    let square = model.add_plane("square", (600.0, 400.0), Edges::Bounded);
    model.with(|cx| {
        for _ in 0..AGENTS {
            let walker = cx.spawn(Walker { square, trips: 0 }, Stroll::CHART);
            cx.plane(square).place(walker, cx.plane(square).random_point());
        }
    });
    model
}

fn hoppers() -> Model<()> {
    let mut model = Model::new(());
    let field = model.add_grid("field", (240, 160), Edges::Wrapped);
    model.with(|cx| {
        for _ in 0..AGENTS {
            cx.grid(field).place(cx.spawn(Hopper(field), Hop::CHART), cx.grid(field).random_cell());
        }
    });
    model
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("replay");
    fs::create_dir_all(&folder)?;
    println!("model      until  plain s  recorded s  writing s  page MB  is full");
    // The last runs into the default limit, and so makes the largest page that users get unasked.
    let walkers = walkers as fn() -> _;
    for (name, build, end) in
        [("walkers", walkers, 100.0), ("hoppers", hoppers, 100.0), ("limit", walkers, 300.0)]
    {
        let (mut plain, mut recorded) = (build(), build());
        recorded.begin_replay(Replay::new(name))?;
        let [plain, recording] =
            [&mut plain, &mut recorded].map(|model| timed(|| model.run_until(end)));
        plain.0.and(recording.0)?;
        let page = recorded.end_replay();
        let (html, writing) = timed(|| page.to_html());
        let (size, is_full) = (html.len() as f64 / 1e6, !page.warnings().is_empty());
        println!(
            "{name:<10} {end:5} {:8.2} {:11.2} {writing:10.2} {size:8.1}  {is_full}",
            plain.1, recording.1
        );
        fs::write(folder.join(name).with_extension("html"), html)?;
    }
    Ok(())
}
