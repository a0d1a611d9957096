//! Multipart user data.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const BASE64_LINE: usize = 76;

/// The default is an empty part, which the Go provider leaves after a script.
#[derive(Default)]
pub struct Part(String);

impl Part {
    pub fn node_config(yaml: String) -> Self {
        Self(format!("Content-Type: application/node.eks.aws\n\n{yaml}"))
    }

    pub fn cloud_config(yaml: String) -> Self {
        Self::file("text/cloud-config", "7bit", "cloud-config.yaml", &yaml)
    }

    pub fn script(script: String) -> Self {
        let (charset, encoding, body) = match script.is_ascii() {
            true => ("us-ascii", "7bit", script),
            false => ("utf-8", "base64", folded(&BASE64_STANDARD.encode(script))),
        };
        let type_ = format!("text/x-shellscript; charset=\"{charset}\"");
        Self::file(&type_, encoding, "commands.sh", &body)
    }

    fn file(type_: &str, encoding: &str, name: &str, body: &str) -> Self {
        Self(format!(
            "Content-Type: {type_}\nMIME-Version: 1.0\nContent-Transfer-Encoding: {encoding}\n\
             Content-Disposition: attachment; filename=\"{name}\"\n\n{body}"
        ))
    }
}

/// Its boundary occurs in no part.
pub fn document(parts: &[Part]) -> String {
    let is_free = |boundary: &String| {
        let line = format!("--{boundary}");
        !parts.iter().any(|part| part.0.contains(&line))
    };
    let mut boundaries =
        std::iter::once("//".to_owned()).chain((1u32..).map(|it| format!("//{it}/")));
    let boundary = boundaries.find(is_free).unwrap_or_default();
    let mut text =
        format!("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"{boundary}\"\n\n");
    for Part(part) in parts {
        text += &format!("\n--{boundary}\n{part}");
    }
    text + &format!("\n--{boundary}--")
}

/// Whether two pieces of user data differ only in how their YAML is laid out.
pub fn means_the_same(one: &str, other: &str) -> bool {
    one == other || meaning(one).is_some_and(|it| Some(it) == meaning(other))
}

fn meaning(data: &str) -> Option<Value> {
    if data.starts_with("#cloud-config\n") {
        return yaml(data);
    }
    let parts = data.strip_suffix("\n--//--")?.split("\n--//\n");
    let part = |part: &str| match part.split_once("\n\n") {
        Some((head, body)) if body.starts_with("---\n") || body.starts_with("#cloud-config\n") => {
            Some(json!([head, yaml(body)?]))
        }
        _ => Some(json!(part)),
    };
    parts.map(part).collect()
}

fn yaml(text: &str) -> Option<Value> {
    let mut value: Value = serde_saphyr::from_str(text).ok()?;
    // The Go provider writes `servers:` with nothing after it.
    if let Some(Value::Object(ntp)) = value.get_mut("ntp") {
        ntp.retain(|_, it| !it.is_null());
    }
    Some(value)
}

fn folded(base64: &str) -> String {
    let lines = base64.as_bytes().chunks(BASE64_LINE);
    let lines: Vec<_> = lines.map(String::from_utf8_lossy).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(config: &str) -> String {
        document(&[Part::node_config(format!("---\nconfig:{config}\n"))])
    }

    #[test]
    fn layout_is_no_difference_but_content_is() {
        let block = data("\n  maxPods: 20\n  ");
        assert!(means_the_same(&block, &data(" {\"maxPods\": 20}")));
        assert!(!means_the_same(&block, &data(" {\"maxPods\": \"20\"}")));
        assert!(!means_the_same(
            "#cloud-config\na: [",
            "#cloud-config\nb: ["
        ));
    }

    #[test]
    fn no_script_can_end_its_part() {
        let text = document(&[Part::script("a\n--//\nb\n--//1/--".into())]);
        assert!(text.contains("boundary=\"//2/\"") && text.ends_with("\n--//2/--"));
    }
}
