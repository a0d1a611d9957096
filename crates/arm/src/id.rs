//! Resource ids.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

const PROVIDERS: &str = "providers";
const SUBSCRIPTIONS: &str = "subscriptions";
const GROUPS: &str = "resourceGroups";

/// A resource's id. Case does not count, and a name never spans segments.
#[derive(Clone, Debug)]
pub struct Id {
    /// Each type with its name. A provider is a step too: `("providers", "Microsoft.Compute")`.
    steps: Vec<(String, String)>,
}

impl Id {
    pub fn subscription(id: &str) -> Self {
        Self { steps: Vec::new() }.child(SUBSCRIPTIONS, id)
    }

    #[must_use]
    pub fn group(&self, name: &str) -> Self {
        self.child(GROUPS, name)
    }

    /// A resource within this scope. `kind` is like `Microsoft.Network/loadBalancers`.
    #[must_use]
    pub fn resource(&self, kind: &str, name: &str) -> Self {
        match kind.split_once('/') {
            Some((provider, kind)) => self.child(PROVIDERS, provider).child(kind, name),
            None => self.child(kind, name),
        }
    }

    #[must_use]
    pub fn child(&self, kind: &str, name: &str) -> Self {
        let mut steps = self.steps.clone();
        steps.push((kind.into(), name.into()));
        Self { steps }
    }

    /// Also takes a Node's provider id.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let path = text.strip_prefix("azure://").unwrap_or(text);
        let mut segments = path.trim_matches('/').split('/');
        let mut steps = Vec::new();
        while let Some(kind) = segments.next() {
            steps.push((kind.to_owned(), segments.next()?.to_owned()));
        }
        // A management group's id begins with its provider.
        let roots = [SUBSCRIPTIONS, PROVIDERS];
        let root = &steps.first()?.0;
        let is_whole = roots.iter().any(|it| root.eq_ignore_ascii_case(it))
            && !steps.last()?.0.eq_ignore_ascii_case(PROVIDERS);
        let id = Self { steps };
        (is_whole && id.segments().all(is_segment)).then_some(id)
    }

    pub fn name(&self) -> &str {
        self.steps.last().map_or("", |(_, name)| name)
    }

    /// It is empty above the subscriptions.
    pub fn subscription_id(&self) -> &str {
        let first = self.steps.first();
        let first = first.filter(|(kind, _)| kind.eq_ignore_ascii_case(SUBSCRIPTIONS));
        first.map_or("", |(_, name)| name)
    }

    pub fn group_name(&self) -> Option<&str> {
        let (kind, name) = self.steps.get(1)?;
        kind.eq_ignore_ascii_case(GROUPS).then_some(name)
    }

    /// Like `Microsoft.Network/loadBalancers/inboundNatRules`.
    pub fn kind(&self) -> String {
        let mut kind = vec!["Microsoft.Resources"];
        for (step, name) in &self.steps {
            if step.eq_ignore_ascii_case(PROVIDERS) {
                kind = vec![name];
            } else if !step.eq_ignore_ascii_case(SUBSCRIPTIONS) {
                kind.push(step);
            }
        }
        kind.join("/")
    }

    pub fn is_a(&self, kind: &str) -> bool {
        self.kind().eq_ignore_ascii_case(kind)
    }

    /// The resource, group or subscription that it lies in.
    pub fn parent(&self) -> Option<Self> {
        let mut steps = self.steps.clone();
        steps.pop();
        steps.pop_if(|(kind, _)| kind.eq_ignore_ascii_case(PROVIDERS));
        (!steps.is_empty()).then_some(Self { steps })
    }

    pub fn is(&self, text: &str) -> bool {
        Self::parse(text).is_some_and(|other| other == *self)
    }

    /// What one resource names another by.
    pub fn reference(&self) -> Value {
        json!({"id": self})
    }

    /// For a person: `networkInterfaces web-nic in resource group demo`.
    pub(crate) fn describe(&self) -> String {
        let kind = self.steps.last().map_or("", |(kind, _)| kind);
        match self.group_name() {
            Some(group) if self.steps.len() == 2 => format!("resource group {group}"),
            Some(group) => {
                let within = self.steps.iter().skip(2);
                let named = within.filter(|(kind, _)| !kind.eq_ignore_ascii_case(PROVIDERS));
                let names: Vec<_> = named.map(|(_, name)| name.as_str()).collect();
                format!("{kind} {} in resource group {group}", names.join("/"))
            }
            None => format!("{kind} {}", self.name()),
        }
    }

    pub(crate) fn segments(&self) -> impl Iterator<Item = &str> {
        let steps = self.steps.iter();
        steps.flat_map(|(kind, name)| [kind.as_str(), name.as_str()])
    }

    fn folded(&self) -> impl Iterator<Item = String> {
        self.segments().map(str::to_lowercase)
    }
}

/// Whether a URL can carry it as one segment. Servers decode an escaped slash, so none may be in it.
pub(crate) fn is_segment(name: &str) -> bool {
    !matches!(name.trim(), "" | "." | "..")
        && !name.contains(|it: char| matches!(it, '/' | '\\') || it.is_control())
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // In a reference too, a slash in a name must not lead to another resource.
        self.segments()
            .try_for_each(|segment| write!(f, "/{}", segment.replace('/', "%2F")))
    }
}

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.folded().eq(other.folded())
    }
}

impl Eq for Id {}

impl Hash for Id {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded().for_each(|segment| segment.hash(state));
    }
}

impl Ord for Id {
    fn cmp(&self, other: &Self) -> Ordering {
        self.folded().cmp(other.folded())
    }
}

impl PartialOrd for Id {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = Self::parse(&String::deserialize(deserializer)?);
        id.ok_or_else(|| serde::de::Error::custom("not an Azure resource id"))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    const BALANCERS: &str = "Microsoft.Network/loadBalancers";

    fn group() -> Id {
        Id::subscription("s").group("Gruppe-Ü")
    }

    #[test]
    fn case_does_not_count() {
        let id = group().resource(BALANCERS, "lb");
        let shouted = Id::parse(&format!("azure://{}\n", id.to_string().to_uppercase())).unwrap();
        assert!(HashSet::from([id.clone()]).contains(&shouted));
        assert!(shouted.is_a(BALANCERS));
        assert_ne!(id, group().resource(BALANCERS, "lb2"));
    }

    #[test]
    fn children_and_extensions_know_their_kind_and_parent() {
        let balancer = group().resource(BALANCERS, "providers");
        let probe = balancer.child("probes", "p");
        let role = balancer.resource("Microsoft.Authorization/roleAssignments", "r");
        assert_eq!(probe.kind(), format!("{BALANCERS}/probes"));
        assert_eq!(role.kind(), "Microsoft.Authorization/roleAssignments");
        assert_eq!(group().kind(), "Microsoft.Resources/resourceGroups");
        assert_eq!(probe.parent(), role.parent());
        assert_eq!(balancer.parent(), Some(group()));
    }

    #[test]
    fn a_name_cannot_lead_elsewhere() {
        let forged = group().resource(BALANCERS, "lb/probes/p");
        let probe = group().resource(BALANCERS, "lb").child("probes", "p");
        assert!(!probe.is(&forged.to_string()));
        for text in [
            "",
            "/subscriptions",
            "/subscriptions/s/resourceGroups/..",
            "/subscriptions/s//g",
            "/subscriptions/s/providers/Microsoft.Compute",
            "/tenants/t",
        ] {
            assert_eq!(Id::parse(text), None, "{text}");
        }
    }
}
