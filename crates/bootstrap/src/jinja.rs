//! The part of cloud-init's jinja templating that a container can answer: its own name.

use crate::content::too_large;
use crate::{Error, MAX_BYTES};

const HOSTNAME_VARIABLES: [&str; 8] = [
    "ds.meta_data.hostname",
    "ds.meta_data.local_hostname",
    "ds.meta_data[\"local_hostname\"]",
    "ds.meta_data.instance_id",
    "instance_id",
    "local_hostname",
    "v1.instance_id",
    "v1.local_hostname",
];

/// Every other expression stays as it is: files such as containerd's templates use the same braces.
pub fn render(text: &str, hostname: &str) -> Result<String, Error> {
    let mut header = text
        .lines()
        .map(str::trim)
        .take_while(|line| matches!(*line, "" | "---") || line.starts_with('#'));
    if !header.any(|line| {
        line.replace([' ', '\t'], "")
            .eq_ignore_ascii_case("##template:jinja")
    }) {
        return Ok(text.to_owned());
    }
    let mut pieces = text.split("{{");
    let mut rendered = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once("}}") {
            Some((variable, rest)) if HOSTNAME_VARIABLES.contains(&variable.trim()) => {
                rendered.extend([hostname, rest])
            }
            _ => rendered.extend(["{{", piece]),
        }
        if rendered.len() > MAX_BYTES {
            return Err(too_large("value"));
        }
    }
    Ok(rendered)
}
