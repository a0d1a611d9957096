//! An element that is kept for long and seldom read, in a fifth of its memory.

use crate::xml::Element;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    /// The strings of every element, each ahead of its children's.
    text: Box<str>,
    shapes: Box<[Shape]>,
}

/// A reply's size limit keeps these numbers far below `u32::MAX`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Shape {
    lengths: [u32; 4],
    children: u32,
}

impl Packed {
    pub fn new(element: &Element) -> Self {
        let (mut text, mut shapes) = (String::new(), Vec::new());
        pack(element, &mut text, &mut shapes);
        Self {
            text: text.into(),
            shapes: shapes.into(),
        }
    }

    pub fn open(&self) -> Element {
        unpack(&mut &*self.text, &mut self.shapes.iter())
    }
}

fn pack(element: &Element, all: &mut String, shapes: &mut Vec<Shape>) {
    let Element {
        name,
        kind,
        object_type,
        text,
        children,
    } = element;
    let strings = [name, kind, object_type, text];
    all.extend(strings.map(String::as_str));
    shapes.push(Shape {
        lengths: strings.map(|string| string.len() as u32),
        children: children.len() as u32,
    });
    for child in children {
        pack(child, all, shapes);
    }
}

fn unpack(all: &mut &str, shapes: &mut std::slice::Iter<'_, Shape>) -> Element {
    let Some(shape) = shapes.next() else {
        return Element::default();
    };
    let [name, kind, object_type, text] = shape.lengths.map(|length| {
        let string;
        (string, *all) = all.split_at_checked(length as usize).unwrap_or_default();
        string.to_owned()
    });
    Element {
        name,
        kind,
        object_type,
        text,
        children: (0..shape.children).map(|_| unpack(all, shapes)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_opens_as_it_was() {
        let document = r#"<device i:type="Disk"><backing><file>[é] a</file><store type="Datastore">d</store></backing><empty/><key>1</key></device>"#;
        let element = Element::parse(document).unwrap();
        assert_eq!(Packed::new(&element).open(), element);
    }
}
