//! The symptoms in text that someone pasted, such as an issue.

use super::output::Output;
use super::{line, symptom};
use crate::model::{Failure, Symptom};

const SYMPTOMS: usize = 16;
/// How many of the following lines can complete a symptom: a pattern, or the top of a stack.
const FOLLOWING: usize = 12;

/// Every distinct symptom in clean lines, each as it would be read from a failure's own output.
pub fn symptoms_in<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Symptom> {
    let lines: Vec<_> =
        lines.map(|text| line::unquoted(text).trim_start_matches(['|', ' '])).collect();
    let readings: Vec<_> = lines
        .iter()
        .enumerate()
        .filter(|(_, text)| symptom::read(text).is_some())
        .take(4 * SYMPTOMS)
        .collect();
    let mut symptoms: Vec<Symptom> = Vec::new();
    for (position, &(start, _)) in readings.iter().enumerate() {
        let next = readings.get(position + 1).map_or(lines.len(), |(next, _)| *next);
        let mut output = Output::default();
        lines[start..next].iter().take(FOLLOWING).for_each(|text| output.feed(text));
        let symptom = output.describe(Failure::default()).symptom;
        symptoms.extend(
            symptom.filter(|symptom| !symptoms.iter().any(|known| known.text == symptom.text)),
        );
    }
    symptoms.truncate(SYMPTOMS);
    symptoms
}
