//! A pair of bars for each measure, scaled to the longer of the two.

use std::fmt::Write;

use anyhow::Result;

use crate::cloud::Case;
use crate::measure::Measure;
use crate::report::{Row, rounded};

const WIDTH: usize = 760;
const TOP: usize = 44;
const ROW: usize = 38;
const BARS_AT: f64 = 290.0;
const LONGEST_BAR: f64 = 400.0;
const OURS: &str = "#0b7285";
const GO: &str = "#868e96";

pub fn draw(case: Case, rows: &[Row]) -> Result<String> {
    let rows = rows
        .iter()
        .filter(|row| row.measure != Measure::ServersBound);
    let pairs = rows.filter_map(|row| Some((row.measure, row.ours?.median, row.go?.median)));
    let pairs: Vec<_> = pairs.filter(|(_, ours, go)| ours + go > 0.0).collect();
    let height = TOP + ROW * pairs.len();
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="12" y="24" font-weight="bold">{case}: less is better</text>
<text x="560" y="24" fill="{OURS}" font-weight="bold">■ Capstan</text>
<text x="650" y="24" fill="{GO}" font-weight="bold">■ Go</text>
"#
    );
    for (index, (measure, ours, go)) in pairs.into_iter().enumerate() {
        let top = TOP + ROW * index;
        writeln!(
            svg,
            r#"<text x="12" y="{}">{}</text>"#,
            top + 18,
            measure.title()
        )?;
        for (value, y, colour) in [(ours, top, OURS), (go, top + 15, GO)] {
            let length = LONGEST_BAR * value / ours.max(go);
            let (x, baseline, label) = (BARS_AT + length + 6.0, y + 11, rounded(value));
            writeln!(
                svg,
                r#"<rect x="{BARS_AT}" y="{y}" width="{length:.1}" height="13" fill="{colour}"/><text x="{x:.1}" y="{baseline}">{label}</text>"#
            )?;
        }
    }
    Ok(svg + "</svg>\n")
}
