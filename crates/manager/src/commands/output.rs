//! What the subcommands print.

use std::io::{ErrorKind, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::exit::{Error, Verdict};

pub(super) trait Report: Serialize {
    fn text(&self) -> String;
    fn verdict(&self) -> Verdict;
}

pub(super) fn report(report: &impl Report, as_json: bool) -> Result<Verdict, Error> {
    match as_json {
        true => print(&format!("{:#}\n", json!(report)))?,
        false => print(&report.text())?,
    }
    Ok(report.verdict())
}

/// Kubernetes objects, as `kubectl apply -f -` reads them.
pub(super) fn objects(objects: Vec<Value>, as_json: bool) -> Result<Verdict, Error> {
    if as_json {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        print(&format!("{list:#}\n"))?;
        return Ok(Verdict::Fine);
    }
    for object in &objects {
        let yaml = serde_saphyr::to_string(object)
            .map_err(|error| Error::Failed(format!("cannot write YAML: {error}")))?;
        print(&format!("---\n{yaml}"))?;
    }
    Ok(Verdict::Fine)
}

pub(super) fn print(text: &str) -> Result<(), Error> {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        // `| head` has read all that it wants.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Aligned columns. Sentences go on indented lines under their row, where they have room.
pub(super) struct Table<const N: usize>(Vec<([String; N], Vec<String>)>);

impl<const N: usize> Table<N> {
    pub fn new(headings: [&str; N]) -> Self {
        Self(vec![(headings.map(Into::into), Vec::new())])
    }

    pub fn row(&mut self, cells: [&str; N], lines: impl IntoIterator<Item = String>) {
        let lines = lines.into_iter().map(|line| printable(&line)).collect();
        self.0.push((cells.map(printable), lines));
    }

    /// Empty if there are no rows. Otherwise it ends in a blank line.
    pub fn text(&self) -> String {
        if self.0.len() == 1 {
            return String::new();
        }
        let mut widths = [0; N];
        for (cells, _) in &self.0 {
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = cell.chars().count().max(*width);
            }
        }
        let mut text = String::new();
        for (cells, lines) in &self.0 {
            let padded = cells.iter().zip(widths);
            let padded: Vec<_> = padded.map(|(cell, n)| format!("{cell:n$}")).collect();
            text += padded.join("   ").trim_end();
            text.push('\n');
            text.extend(lines.iter().map(|line| format!("    {line}\n")));
        }
        text + "\n"
    }
}

/// Tenants write some of this text, and it must not steer an operator's terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `1 object`, `2 objects`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_control_characters_are_dropped() {
        let mut table = Table::new(["A", "B"]);
        assert_eq!(table.text(), "");
        table.row(["long", "x"], ["one\n\u{1b}[2Jline".into()]);
        assert_eq!(table.text(), "A      B\nlong   x\n    one  [2Jline\n\n");
    }
}
