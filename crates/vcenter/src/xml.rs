//! A small XML tree, for both requests and replies, so that a device can be sent back as it came.

use std::fmt::{Display, Write};
use std::str::FromStr;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

pub const MAX_DEPTH: usize = 128;
const MAX_ELEMENTS: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Element {
    /// Without its namespace prefix.
    pub name: String,
    /// `xsi:type`.
    pub kind: String,
    /// The plain `type` attribute of a managed object reference.
    pub object_type: String,
    pub text: String,
    pub children: Vec<Element>,
}

static ABSENT: Element = Element {
    name: String::new(),
    kind: String::new(),
    object_type: String::new(),
    text: String::new(),
    children: Vec::new(),
};

impl Element {
    pub fn new(name: &str) -> Self {
        Self::typed(name, "")
    }

    pub fn typed(name: &str, kind: &str) -> Self {
        Self {
            name: name.into(),
            kind: kind.into(),
            ..Self::default()
        }
    }

    pub fn text(mut self, text: impl Display) -> Self {
        self.text = text.to_string();
        self
    }

    pub fn renamed(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    pub fn child(self, child: Element) -> Self {
        self.children([child])
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn field(self, name: &str, value: impl Display) -> Self {
        self.fields(name, [value])
    }

    /// Adds an optional or repeated field.
    pub fn fields(self, name: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        self.children(values.into_iter().map(|value| Self::new(name).text(value)))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Follows a path such as `backing/fileName`. What is absent reads as an empty element.
    pub fn at(&self, path: &str) -> &Element {
        path.split('/').fold(self, |parent, name| {
            let found = parent.children.iter().find(|child| child.name == name);
            found.unwrap_or(&ABSENT)
        })
    }

    pub fn exists(&self) -> bool {
        !self.name.is_empty()
    }

    pub fn string(&self, path: &str) -> String {
        self.at(path).text.clone()
    }

    pub fn number<T: FromStr>(&self, path: &str) -> Option<T> {
        self.at(path).text.trim().parse().ok()
    }

    pub fn flag(&self, path: &str) -> bool {
        matches!(self.at(path).text.trim(), "true" | "1")
    }

    /// The `xsi:type` without a namespace prefix.
    pub fn type_name(&self) -> &str {
        self.kind.rsplit(':').next().unwrap_or_default()
    }

    /// Fails with the name of an element that holds a character which XML cannot carry.
    pub fn write(&self, namespace: Option<&str>, out: &mut String) -> Result<(), String> {
        let _ = write!(out, "<{}", self.name);
        let attributes = [
            ("xmlns", namespace.unwrap_or_default()),
            ("xsi:type", &self.kind),
            ("type", &self.object_type),
        ];
        for (name, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
            let _ = write!(out, r#" {name}="{}""#, self.escaped(value)?);
        }
        let _ = write!(out, ">{}", self.escaped(&self.text)?);
        for child in &self.children {
            child.write(None, out)?;
        }
        let _ = write!(out, "</{}>", self.name);
        Ok(())
    }

    fn escaped(&self, text: &str) -> Result<String, String> {
        let illegal =
            |c| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
        if text.contains(illegal) {
            return Err(self.name.clone());
        }
        // A parser would turn a bare carriage return into a line feed.
        Ok(quick_xml::escape::escape(text).replace('\r', "&#13;"))
    }

    pub fn parse(document: &str) -> Result<Self, String> {
        let mut reader = Reader::from_str(document);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Element> = Vec::new();
        let mut count = 0;
        loop {
            let text = match reader.read_event().map_err(|error| error.to_string())? {
                Event::Start(start) => {
                    count += 1;
                    if open.len() == MAX_DEPTH {
                        return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
                    } else if count > MAX_ELEMENTS {
                        return Err(format!("it has more than {MAX_ELEMENTS} elements"));
                    }
                    open.push(Self::opened(&start)?);
                    continue;
                }
                Event::End(_) => {
                    let mut closed = open.pop().ok_or("it closes an unopened element")?;
                    if !closed.children.is_empty() {
                        closed.text = String::new();
                    }
                    match open.last_mut() {
                        Some(parent) => parent.children.push(closed),
                        None => return Ok(closed),
                    }
                    continue;
                }
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(reference) => match reference.resolve_char_ref() {
                    Ok(Some(character)) => character.to_string().into(),
                    _ => resolve_xml_entity(&reference)
                        .ok_or("it refers to an unknown entity")?
                        .into(),
                },
                Event::DocType(_) => return Err("it declares a document type".into()),
                Event::Eof => return Err("it ends early".into()),
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text.push_str(&text);
            }
        }
    }

    fn opened(start: &BytesStart) -> Result<Self, String> {
        let mut element = Self::new(start.local_name().into_inner());
        for attribute in start.attributes() {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let (name, prefix) = attribute.key.decompose();
            if name.into_inner() == "type" {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                let value = value.map_err(|error| error.to_string())?.into_owned();
                match prefix {
                    Some(_) => element.kind = value,
                    None => element.object_type = value,
                }
            }
        }
        Ok(element)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_a_round_trip() {
        let pieces = [
            "<", "&", "&amp;", "]]>", "\"", "\r\n", "\n", " ", "é", "名", "</a>", "x",
        ];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..500 {
            let text: String = (0..random.usize(..8))
                .filter_map(|_| random.choice(pieces))
                .collect();
            let sent = Element::typed("a", "Kind").field("b", text);
            let mut document = String::new();
            sent.write(Some("urn:vim25"), &mut document).unwrap();
            assert_eq!(Element::parse(&document), Ok(sent));
        }
    }

    #[test]
    fn a_character_that_xml_cannot_carry_names_its_field() {
        let login = Element::new("Login").field("password", "a\0b");
        assert_eq!(
            login.write(None, &mut String::new()),
            Err("password".into())
        );
    }

    #[test]
    fn both_type_attributes_are_told_apart() {
        let parsed = Element::parse(r#"<s:val type="Folder" i:type="v:Ref">g</s:val>"#).unwrap();
        assert_eq!((parsed.name.as_str(), parsed.type_name()), ("val", "Ref"));
        assert_eq!(parsed.object_type, "Folder");
    }

    #[test]
    fn unbounded_or_broken_documents_are_refused() {
        let nested = |depth| "<a>".repeat(depth) + &"</a>".repeat(depth);
        assert!(Element::parse(&nested(MAX_DEPTH)).is_ok());
        let refusal = |document: &str| Element::parse(document).unwrap_err();
        assert!(refusal(&nested(MAX_DEPTH + 1)).contains("128 levels"));
        assert!(refusal("<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>").contains("document type"));
        assert!(refusal("<a>&b;</a>").contains("entity"));
        assert!(Element::parse("<a><b>").is_err());
    }
}
