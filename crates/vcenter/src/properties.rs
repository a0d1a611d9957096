//! Managed object references, and paged reads through the property collector.

use std::fmt;

use capstan_door::Fault;

use crate::faults::{self, OBJECT_GONE, bad_reply, classify_localized};
use crate::session::{Session, Ticket, method};
use crate::xml::Element;

const PAGE: usize = 500;
const MAX_PAGES: usize = 400;

/// A managed object, shown as `VirtualMachine:vm-42`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reference {
    pub kind: String,
    pub id: String,
}

impl Reference {
    pub fn new(kind: &str, id: &str) -> Self {
        Self {
            kind: kind.into(),
            id: id.into(),
        }
    }

    pub(crate) fn read(element: &Element) -> Option<Self> {
        (!element.object_type.is_empty()).then(|| Self::new(&element.object_type, &element.text))
    }

    pub(crate) fn list<'a>(elements: impl IntoIterator<Item = &'a Element>) -> Vec<Self> {
        elements.into_iter().filter_map(Self::read).collect()
    }

    /// The object that a call returned.
    pub(crate) fn returned(reply: &Element) -> Result<Self, Fault> {
        let operation = reply.name.trim_end_matches("Response");
        Self::read(reply.at("returnval")).ok_or_else(|| bad_reply(operation, "it names no object"))
    }

    pub(crate) fn element(&self, name: &str) -> Element {
        Element {
            object_type: self.kind.clone(),
            ..Element::new(name).text(&self.id)
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.kind, self.id)
    }
}

/// An object with the properties that were asked for, each a child named by its path.
pub struct Object {
    pub reference: Reference,
    pub properties: Element,
}

pub fn property_spec(kind: &str, paths: &[&str]) -> Element {
    let spec = Element::new("propSet").field("type", kind);
    spec.fields("pathSet", paths)
}

pub fn object_spec(object: &Reference) -> Element {
    Element::new("objectSet").child(object.element("obj"))
}

/// Selects the objects that `object` lists in its property `path`.
pub fn listed_by(object: &Reference, path: &str) -> Element {
    let step = Element::typed("selectSet", "TraversalSpec")
        .field("type", &object.kind)
        .field("path", path)
        .field("skip", false);
    object_spec(object).field("skip", true).child(step)
}

impl Session {
    /// `None` if the object does not exist.
    pub async fn properties(
        &self,
        object: &Reference,
        paths: &[&str],
    ) -> Result<Option<Element>, Fault> {
        let spec = [property_spec(&object.kind, paths), object_spec(object)];
        let found = faults::unless(OBJECT_GONE, self.retrieve(&spec).await)?;
        Ok(found
            .into_iter()
            .flatten()
            .next()
            .map(|object| object.properties))
    }

    pub async fn required(&self, object: &Reference, paths: &[&str]) -> Result<Element, Fault> {
        let gone = || Fault::transient(OBJECT_GONE, format!("{object} no longer exists"));
        self.properties(object, paths).await?.ok_or_else(gone)
    }

    /// `spec` is the content of one `PropertyFilterSpec`.
    pub async fn retrieve(&self, spec: &[Element]) -> Result<Vec<Object>, Fault> {
        self.renewing(|ticket| async move { self.pages(&ticket, spec).await })
            .await
    }

    /// Every object of the given kinds in the inventory.
    pub async fn survey(&self, kinds: &[&str], wanted: &Element) -> Result<Vec<Object>, Fault> {
        self.renewing(|ticket| async move {
            let create = method("CreateContainerView", &ticket.service("viewManager")?)
                .child(ticket.service("rootFolder")?.element("container"))
                .fields("type", kinds)
                .field("recursive", true);
            let view = self
                .read_as(&ticket, "CreateContainerView", &create)
                .await?;
            let view = Reference::returned(&view)?;
            let spec = [wanted.clone(), listed_by(&view, "view")];
            let found = self.pages(&ticket, &spec).await;
            // A view that outlives this call ends with the session.
            let destroy = method("DestroyView", &view);
            let _ = self.read_as(&ticket, "DestroyView", &destroy).await;
            found
        })
        .await
    }

    async fn pages(&self, ticket: &Ticket, spec: &[Element]) -> Result<Vec<Object>, Fault> {
        let collector = ticket.service("propertyCollector")?;
        let mut operation = "RetrievePropertiesEx";
        let mut call = method(operation, &collector)
            .child(Element::new("specSet").children(spec.iter().cloned()))
            .child(Element::new("options").field("maxObjects", PAGE));
        let mut objects = Vec::new();
        for _ in 0..MAX_PAGES {
            let reply = self.read_as(ticket, operation, &call).await?;
            let page = reply.at("returnval");
            for content in page.all("objects") {
                objects.extend(object(content)?);
            }
            if page.at("token").text.is_empty() {
                return Ok(objects);
            }
            operation = "ContinueRetrievePropertiesEx";
            call = method(operation, &collector).child(page.at("token").clone());
        }
        Err(bad_reply(
            operation,
            format!("it has more than {MAX_PAGES} pages"),
        ))
    }
}

/// A property that could not be read is an error: taking it for unset would mislead.
fn object(content: &Element) -> Result<Option<Object>, Fault> {
    if let Some(missing) = content.all("missingSet").next() {
        let operation = format!("reading {}", missing.at("path").text);
        let fault = classify_localized(&operation, missing.at("fault"));
        return faults::unless(OBJECT_GONE, Err(fault));
    }
    let named = |set: &Element| set.at("val").clone().renamed(&set.at("name").text);
    let properties = Element::new("properties").children(content.all("propSet").map(named));
    let reference = Reference::read(content.at("obj"));
    Ok(reference.map(|reference| Object {
        reference,
        properties,
    }))
}
