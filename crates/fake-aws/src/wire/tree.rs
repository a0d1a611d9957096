//! What an XML document and a form with dotted keys have in common.

use quick_xml::Reader;
use quick_xml::escape::{escape, resolve_xml_entity};
use quick_xml::events::Event;
use url::form_urlencoded;

#[derive(Default)]
pub(crate) struct Node {
    pub name: String,
    pub text: String,
    pub children: Vec<Node>,
    /// A list or structure, even if it is empty.
    pub is_container: bool,
}

impl Node {
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|it| it.name == name)
    }

    /// The text of the first element of that name, at any depth.
    pub fn find(&self, name: &str) -> Option<&str> {
        let own = (self.name == name).then_some(self.text.as_str());
        own.or_else(|| self.children.iter().find_map(|it| it.find(name)))
    }

    pub fn from_form(form: &[u8]) -> Self {
        let mut root = Self::default();
        for (key, value) in form_urlencoded::parse(form) {
            let leaf = key.split('.').fold(&mut root, |node, name| {
                let known = node.children.iter().rposition(|it| it.name == name);
                let index = known.unwrap_or_else(|| {
                    node.children.push(Self::named(name));
                    node.children.len() - 1
                });
                &mut node.children[index]
            });
            leaf.text = value.into_owned();
        }
        root
    }

    pub fn write_form(&self, prefix: &str, form: &mut Vec<(String, String)>) {
        for child in &self.children {
            let key = format!("{prefix}{}", child.name);
            if child.children.is_empty() {
                form.push((key, child.text.clone()));
            } else {
                child.write_form(&format!("{key}."), form);
            }
        }
    }

    pub fn from_xml(document: &str) -> Option<Self> {
        let mut reader = Reader::from_str(document);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Self> = Vec::new();
        loop {
            let text = match reader.read_event().ok()? {
                Event::Start(start) => {
                    open.push(Self::named(start.local_name().into_inner()));
                    continue;
                }
                Event::End(_) => {
                    let closed = open.pop()?;
                    match open.last_mut() {
                        Some(parent) => parent.children.push(closed),
                        None => return Some(closed),
                    }
                    continue;
                }
                Event::Text(text) => text.xml10_content(),
                Event::GeneralRef(reference) => match reference.resolve_char_ref().ok()? {
                    Some(character) => character.to_string().into(),
                    None => resolve_xml_entity(&reference)?.into(),
                },
                Event::Eof => return None,
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text.push_str(&text);
            }
        }
    }

    pub fn write_xml(&self, xml: &mut String) {
        xml.extend(["<", &self.name, ">", &escape(self.text.as_str())]);
        self.children.iter().for_each(|it| it.write_xml(xml));
        xml.extend(["</", &self.name, ">"]);
    }
}
