//! A failure rate by week, as a small bar chart.

use jiff::Timestamp;
use maud::{Markup, html};

use crate::reply::counted;
use crate::reply::scorecard::percent;
use crate::store::Tally;

pub const WEEKS: usize = 8;
/// Of the tallest bar, in pixels.
const HEIGHT: f64 = 56.0;
/// A lower rate than this does not fill the height, even if it is the highest.
const LEAST_SCALE: f64 = 0.1;

/// Empty if there was no run in all that time.
pub fn by_week(caption: Markup, weeks: &[(Timestamp, Tally)]) -> Markup {
    let Some(first) = weeks.iter().position(|(_, week)| week.runs > 0) else { return html! {} };
    let share = |week: &Tally| week.failed as f64 / week.runs.max(1) as f64;
    let highest = weeks.iter().map(|(_, week)| share(week)).fold(LEAST_SCALE, f64::max);
    html! {
        figure.chart {
            figcaption { (caption) }
            ol {
                @for (start, week) in &weeks[first..] {
                    li title={ (week.failed) " of " (counted(week.runs, "run")) " in the week from " (start.strftime("%F")) } {
                        strong { (percent(week.failed, week.runs).unwrap_or("–".into())) }
                        span.failed style={ "height:" ((share(week) / highest * HEIGHT).ceil()) "px" } {}
                        small { (start.strftime("%-d %b")) }
                        small { (week.failed) "/" (week.runs) }
                    }
                }
            }
        }
    }
}
