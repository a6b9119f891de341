//! Lines and points as inline SVG.
//!
//! Only numbers go into a plot. Names stay in the HTML around it, where they are escaped and can
//! wrap on a narrow screen.

use maud::{Markup, PreEscaped, html};
use poloto::build::{self, PlotIterator};
use poloto::num::float::FloatTickFmt;
use poloto::ticks::{self, DataBound, IndexRequester, RenderFrameBound, TickDistGen};

use super::numbers::exact;

/// The room that poloto always leaves around the axes, most of which is cropped.
const PADDING: [f64; 2] = [150.0, 100.0];
/// poloto cannot place ticks on an axis whose length overflows or vanishes.
const MAGNITUDES: std::ops::Range<f64> = 1e-100..1e100;

const MOST_TICKS: usize = 7;
/// What fits along an axis, with the gaps between labels.
const MOST_CHARACTERS: usize = 46;

/// Interrupts a line.
pub(super) const GAP: [f64; 2] = [f64::NAN; 2];

/// The style sheet tells series apart by position, as `.poloto0`, `.poloto1` and so on.
pub(super) enum Series {
    Line(Vec<[f64; 2]>),
    Points(Vec<[f64; 2]>),
}

pub(super) struct Plot {
    /// The width and height between the axes.
    pub size: [f64; 2],
    /// The room for labels: above, right, below and left.
    pub margin: [f64; 4],
    pub series: Vec<Series>,
}

impl Plot {
    /// Both axes include zero.
    pub fn draw(self, description: &str) -> Markup {
        let ([width, height], [top, right, bottom, left]) = (self.size, self.margin);
        let [x, y] = [PADDING[0] - left, PADDING[1] - top];
        let view = format!("{x} {y} {} {}", left + width + right, top + height + bottom);
        html! { svg viewBox=(view) role="img" aria-label=(description) { (PreEscaped(self.shapes())) } }
    }

    fn shapes(self) -> String {
        let drawable = |number: f64| match number.abs() {
            size if size < MAGNITUDES.start => 0.0,
            size if size < MAGNITUDES.end => number,
            _ => f64::NAN,
        };
        let points = |all: Vec<[f64; 2]>| all.into_iter().map(move |point| point.map(drawable));
        let series = self.series.into_iter().map(|series| match series {
            Series::Line(all) => build::plot("").line(points(all)),
            Series::Points(all) => build::plot("").scatter(points(all)),
        });
        let frame = poloto::frame()
            .with_viewbox([0, 1].map(|axis| self.size[axis] + 2.0 * PADDING[axis]))
            .with_tick_lines([false, true])
            .with_precision(1)
            .num_css_class(None)
            .build();
        let plot = frame
            .data(series.collect::<Vec<_>>().chain(build::origin()))
            .map_xticks(|_| round_ticks())
            .map_yticks(|_| round_ticks())
            .build_and_label(("", "", ""));
        let svg = plot.headless().render_string();
        let svg = svg.unwrap_or_else(|_| unreachable!("a string takes whatever is written to it"));
        // Every plot would repeat the same ids.
        let svg = svg.replace(" id=\"poloto_plot", " data-series=\"");
        svg.lines().map(str::trim).collect()
    }
}

/// poloto's own ticks, labelled in full and not as offsets.
fn round_ticks() -> impl TickDistGen<f64> {
    ticks::from_closure(|data: &DataBound<f64>, frame: &RenderFrameBound, index: IndexRequester| {
        let frame = RenderFrameBound { ideal_num_steps: 5, ..*frame };
        let places = FloatTickFmt.generate(data, &frame, index);
        let step = *places.fmt.step();
        let text = move |tick: &f64| label((tick / step).round(), step);
        let width: usize = places.iter.iter().map(|tick| text(tick).chars().count() + 2).sum();
        // poloto needs two ticks, which every second one of five still gives.
        let is_crowded =
            places.iter.len() > MOST_TICKS || (places.iter.len() >= 5 && width > MOST_CHARACTERS);
        let stride = if is_crowded { 2.0 } else { 1.0 };
        let multiples =
            places.iter.into_iter().filter(move |tick| (tick / step).round() % stride == 0.0);
        ticks::from_iter(multiples).with_tick_fmt(text)
    })
}

fn label(multiple: f64, step: f64) -> String {
    let (unit, letter) = match step {
        _ if multiple == 0.0 => (1.0, ""),
        5e5..1e9 => (1e6, "M"),
        5e3..5e5 => (1e3, "k"),
        _ => (1.0, ""),
    };
    exact(multiple * step / unit) + letter
}
