//! Lines and points as inline SVG.
//!
//! Only numbers go into a plot. Names stay in the HTML around it, where they are escaped and can
//! wrap on a narrow screen.

use maud::{Markup, html};

use super::numbers::exact;

/// An axis is cut into at most this many steps.
const MOST_STEPS: f64 = 6.0;
/// What fits along the horizontal axis, with the gaps between labels.
const MOST_CHARACTERS: usize = 46;
/// Smaller numbers are drawn as 0, since steps that small cannot be worked out.
const SMALLEST: f64 = 1e-290;

/// Interrupts a line.
pub(super) const GAP: [f64; 2] = [f64::NAN; 2];

/// A line through points. A point by itself, between gaps, is a dot.
pub(super) struct Series {
    /// What the style sheet calls it.
    pub class: String,
    pub points: Vec<[f64; 2]>,
}

pub(super) struct Plot {
    /// The width and height between the axes.
    pub size: [f64; 2],
    /// The room for labels: above, right, below and left.
    pub margin: [f64; 4],
    pub has_vertical_scale: bool,
    pub series: Vec<Series>,
}

/// The range of the numbers along one direction, which includes zero.
struct Axis {
    low: f64,
    high: f64,
}

impl Plot {
    /// One of the usual size, with numbers along both axes.
    pub fn with_scales(series: Vec<Series>) -> Self {
        Self {
            size: [410.0, 170.0],
            margin: [10.0, 26.0, 38.0, 64.0],
            has_vertical_scale: true,
            series,
        }
    }

    pub fn draw(&self, description: &str) -> Markup {
        let ([width, height], [top, right, bottom, left]) = (self.size, self.margin);
        let points = self.series.iter().flat_map(|series| &series.points);
        let [across, up] = [0, 1].map(|axis| Axis::around(points.clone().map(|point| point[axis])));
        let x = |number| format!("{:.1}", across.share(number) * width);
        let y = |number| format!("{:.1}", (1.0 - up.share(number)) * height);
        let path = |points: &[[f64; 2]]| {
            let lines = points.split(|point| !point.iter().all(|number| number.is_finite()));
            let lines = lines.filter(|line| !line.is_empty()).map(|line| {
                let places: Vec<_> =
                    line.iter().map(|at| format!("{},{}", x(at[0]), y(at[1]))).collect();
                // A line of no length shows as its round cap.
                format!("M{}h0", places.join(" "))
            });
            lines.collect::<String>()
        };
        let view = format!("-{left} -{top} {} {}", left + width + right, top + height + bottom);
        html! {
            svg viewBox=(view) role="img" aria-label=(description) {
                @if self.has_vertical_scale {
                    @for (number, label) in up.ticks(usize::MAX) {
                        path.rule d={ "M0," (y(number)) "H" (width) } {}
                        text.vertical x="-8" y=(y(number)) { (label) }
                    }
                }
                path.axis d={ "M0," (height) "H" (width) } {}
                @for (number, label) in across.ticks(MOST_CHARACTERS) {
                    path.axis d={ "M" (x(number)) "," (height) "v5" } {}
                    text x=(x(number)) y=(height + 21.0) { (label) }
                }
                @for series in &self.series {
                    path class={ "series " (series.class) } d=(path(&series.points)) {}
                }
            }
        }
    }
}

impl Axis {
    fn around(numbers: impl Iterator<Item = f64>) -> Self {
        let drawn = numbers.filter(|number| number.is_finite() && number.abs() >= SMALLEST);
        match drawn.fold((0.0, 0.0), |(low, high), number| (number.min(low), number.max(high))) {
            (0.0, 0.0) => Self { low: -1.0, high: 1.0 },
            (low, high) => Self { low, high },
        }
    }

    /// Half the length, which unlike the whole cannot overflow.
    fn radius(&self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// How far along it a number is, from 0 to 1.
    fn share(&self, number: f64) -> f64 {
        (number / 2.0 - self.low / 2.0) / self.radius()
    }

    /// The multiples of the smallest round step whose labels fit, each with its label.
    fn ticks(&self, most_characters: usize) -> Vec<(f64, String)> {
        let least = self.radius() / MOST_STEPS * 2.0;
        let decade = 10_f64.powi(least.log10().floor() as i32);
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0].map(|factor| factor * decade);
        let mut choices = steps.into_iter().filter(|&step| step >= least).map(|step| {
            let multiples = (self.low / step).ceil() as i32..=(self.high / step).floor() as i32;
            let numbers = multiples.map(|multiple| f64::from(multiple) * step);
            numbers.map(|number| (number, label(number, step))).collect::<Vec<_>>()
        });
        let width = |ticks: &[(f64, String)]| {
            ticks.iter().map(|(_, label)| label.chars().count() + 2).sum::<usize>()
        };
        choices.find(|ticks| width(ticks) <= most_characters).unwrap_or_default()
    }
}

fn label(number: f64, step: f64) -> String {
    let (unit, letter) = match step {
        _ if number == 0.0 => (1.0, ""),
        5e5..1e9 => (1e6, "M"),
        5e3..5e5 => (1e3, "k"),
        _ => (1.0, ""),
    };
    exact(number / unit) + letter
}
