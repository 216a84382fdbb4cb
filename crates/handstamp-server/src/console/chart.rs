//! Charts of one figure a minute, as SVG.

use askama::Template;
use askama::filters::HtmlSafe;

/// In the SVG's own units. The page stretches it to fit.
const COLUMN: usize = 10;
const HEIGHT: f64 = 100.0;

pub struct Series {
    pub name: String,
    /// The style sheet gives its colour to the class `tone-…`.
    pub tone: &'static str,
    /// Oldest first.
    pub values: Vec<Option<u64>>,
}

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    minutes: usize,
    /// From the top down.
    ticks: [String; 3],
    legend: Vec<Key>,
    shapes: Vec<Shape>,
    columns: Vec<Column>,
    style: &'static str,
}

impl HtmlSafe for Chart {}

struct Key {
    name: String,
    tone: &'static str,
    figure: String,
}

struct Shape {
    tone: &'static str,
    path: String,
}

/// What pointing at a minute shows.
struct Column {
    x: usize,
    text: String,
}

impl Chart {
    /// Stacked bars, with totals in the legend. `None` if there is nothing to draw.
    pub fn bars(mut all: Vec<Series>, write: fn(u64) -> String) -> Option<Self> {
        let total = |series: &Series| series.values.iter().flatten().sum::<u64>();
        all.retain(|series| total(series) > 0);
        let stack = |at| all.iter().filter_map(|series| series.at(at)).sum();
        let minutes = all.first()?.values.len();
        let top = round_up((0..minutes).map(stack).max()?);
        let mut floors = vec![0; minutes];
        let shapes = all.iter().map(|series| {
            let mut path = String::new();
            for (at, (floor, value)) in floors.iter_mut().zip(&series.values).enumerate() {
                let Some(value) = value.filter(|value| *value > 0) else { continue };
                let (from, to, width) = (y(*floor, top), y(*floor + value, top), COLUMN - 2);
                path += &format!("M{} {from:.1}V{to:.1}h{width}V{from:.1}z", at * COLUMN + 1);
                *floor += value;
            }
            Shape { tone: series.tone, path }
        });
        Some(Self::new(&all, ("bars", shapes.collect()), top, total, write))
    }

    /// Lines, with the latest figures in the legend. `None` if there is nothing to draw.
    pub fn lines(all: &[Series], write: fn(u64) -> String) -> Option<Self> {
        let top = round_up(*all.iter().flat_map(|series| &series.values).flatten().max()?);
        let shapes = all.iter().map(|series| {
            let (mut path, mut joined) = (String::new(), false);
            for (at, value) in series.values.iter().enumerate() {
                if let Some(value) = value {
                    let pen = if joined { 'L' } else { 'M' };
                    // A stroke across the column, so that a lone minute shows too.
                    path +=
                        &format!("{pen}{} {:.1}h{}", at * COLUMN + 3, y(*value, top), COLUMN - 6);
                }
                joined = value.is_some();
            }
            Shape { tone: series.tone, path }
        });
        let latest = |series: &Series| series.values.iter().flatten().last().map_or(0, |it| *it);
        Some(Self::new(all, ("lines", shapes.collect()), top, latest, write))
    }

    fn new(
        all: &[Series],
        (style, shapes): (&'static str, Vec<Shape>),
        top: u64,
        summary: impl Fn(&Series) -> u64,
        write: fn(u64) -> String,
    ) -> Self {
        let minutes = all.first().map_or(0, |series| series.values.len());
        let key = |series: &Series| Key {
            name: series.name.clone(),
            tone: series.tone,
            figure: write(summary(series)),
        };
        let column = |at| {
            let figures = all.iter().filter_map(|it| Some((&it.name, write(it.at(at)?))));
            let lines: String =
                figures.map(|(name, figure)| format!("\n{name}: {figure}")).collect();
            let text = format!("{} min ago{lines}", minutes - 1 - at);
            (!lines.is_empty()).then_some(Column { x: at * COLUMN, text })
        };
        Self {
            minutes,
            ticks: [top, top / 2, 0].map(write),
            legend: all.iter().map(key).collect(),
            columns: (0..minutes).filter_map(column).collect(),
            shapes,
            style,
        }
    }
}

impl Series {
    fn at(&self, minute: usize) -> Option<u64> {
        *self.values.get(minute)?
    }
}

fn y(value: u64, top: u64) -> f64 {
    HEIGHT * (1.0 - value as f64 / top as f64)
}

/// To a round number whose half is whole.
fn round_up(most: u64) -> u64 {
    let power = 10_u64.pow(most.max(1).ilog10());
    most.max(1).next_multiple_of(if power == 1 { 2 } else { power })
}
