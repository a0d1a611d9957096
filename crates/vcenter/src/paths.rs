//! Names and inventory paths, resolved in memory against a listing of the inventory.

use std::collections::HashMap;

use capstan_door::Fault;
use percent_encoding::percent_decode_str;

use crate::Reference;
use crate::faults::NOT_FOUND;

const MAX_DEPTH: usize = 64;
const MATCHES_SHOWN: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sought {
    ComputeCluster,
    Datacenter,
    Datastore,
    Folder,
    Network,
    ResourcePool,
    Vm,
}

impl Sought {
    fn kinds(self) -> &'static [&'static str] {
        match self {
            Self::ComputeCluster => &["ClusterComputeResource"],
            Self::Datacenter => &["Datacenter"],
            Self::Datastore => &["Datastore"],
            Self::Folder => &["Folder"],
            Self::Network => &["Network", "DistributedVirtualPortgroup", "OpaqueNetwork"],
            Self::ResourcePool => &["ResourcePool"],
            Self::Vm => &["VirtualMachine"],
        }
    }

    /// The datacenter's own folder for objects of this kind.
    fn home(self) -> &'static str {
        match self {
            Self::ComputeCluster | Self::ResourcePool => "/host",
            Self::Datacenter => "",
            Self::Datastore => "/datastore",
            Self::Folder | Self::Vm => "/vm",
            Self::Network => "/network",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::ComputeCluster => "compute cluster",
            Self::Datacenter => "datacenter",
            Self::Datastore => "datastore",
            Self::Folder => "folder",
            Self::Network => "network",
            Self::ResourcePool => "resource pool",
            Self::Vm => "template",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    pub reference: Reference,
    /// As vCenter stores it, with `%`, `/` and `\` percent-encoded.
    pub name: String,
    pub path: String,
}

pub struct Node {
    pub name: String,
    pub parent: Option<Reference>,
}

/// Every listed entity with its path. The root folder is not listed, and has no name in a path.
pub struct Tree(Vec<Entity>);

impl Tree {
    pub fn new(nodes: &HashMap<Reference, Node>) -> Self {
        let entity = |(reference, node): (&Reference, &Node)| {
            let line = std::iter::successors(Some(node), |node| nodes.get(node.parent.as_ref()?));
            let names: Vec<_> = line.take(MAX_DEPTH).map(|node| &node.name).collect();
            Entity {
                reference: reference.clone(),
                name: node.name.clone(),
                path: names.iter().rev().map(|name| format!("/{name}")).collect(),
            }
        };
        let mut entities: Vec<_> = nodes.iter().map(entity).collect();
        entities.sort_by(|a, b| (&a.path, &a.reference).cmp(&(&b.path, &b.reference)));
        Self(entities)
    }

    /// `datacenter` is a path, or empty for the root. An empty `name` asks for the default.
    pub fn find(&self, datacenter: &str, sought: Sought, name: &str) -> Result<Entity, Fault> {
        let noun = sought.noun();
        let place = if datacenter.is_empty() {
            "vCenter"
        } else {
            datacenter
        };
        match self.matches(datacenter, sought, name).as_slice() {
            [only] => Ok((*only).clone()),
            [] if name.is_empty() => {
                Err(Fault::rejected(NOT_FOUND, format!("{place} has no {noun}")))
            }
            [] => Err(Fault::rejected(
                NOT_FOUND,
                format!("{noun} {name:?} was not found in {place}, or the user may not see it"),
            )),
            many => {
                let subject = match name {
                    "" => format!("no {noun} was given, and there are"),
                    _ => format!("{noun} {name:?} has"),
                };
                let choices = many
                    .iter()
                    .map(|one| format!("{} ({})", one.path, one.reference));
                Err(ambiguous(&subject, choices.collect()))
            }
        }
    }

    fn matches(&self, datacenter: &str, sought: Sought, name: &str) -> Vec<&Entity> {
        let home = format!("{datacenter}{}", sought.home());
        let of_kind = self.0.iter();
        let of_kind = of_kind.filter(|one| sought.kinds().contains(&one.reference.kind.as_str()));
        let select = |test: &dyn Fn(&Entity) -> bool| -> Vec<&Entity> {
            of_kind.clone().filter(|one| test(one)).collect()
        };
        let name = match (sought, name) {
            (Sought::Folder, "") => return select(&|one| one.path == home),
            (Sought::ResourcePool, "") => ".../Resources",
            (_, "") => "*",
            (_, name) => name,
        };
        let anywhere = format!(".../{name}");
        let mut readings = if name.starts_with('/') {
            vec![("", name)]
        } else if name.contains('/') {
            // The last reading is for a name that itself holds a slash, such as "10.0.0.0/24".
            vec![
                (&*home, name),
                (datacenter, name),
                ("", name),
                (&*home, &*anywhere),
            ]
        } else {
            vec![(&*home, &*anywhere), (datacenter, name)]
        };
        // A compute cluster stands for its root pool.
        let root_pools: Vec<_> = readings
            .iter()
            .map(|(_, path)| format!("{path}/Resources"))
            .collect();
        if sought == Sought::ResourcePool {
            let bases: Vec<_> = readings.iter().map(|(base, _)| *base).collect();
            readings.extend(bases.into_iter().zip(root_pools.iter().map(String::as_str)));
        }
        for (base, pattern) in readings {
            let found = select(&|one| {
                let below = one
                    .path
                    .strip_prefix(base)
                    .filter(|rest| rest.starts_with('/'));
                below.is_some_and(|rest| {
                    let decoded = percent_decode_str(rest).decode_utf8_lossy();
                    path_matches(pattern, rest) || path_matches(pattern, &decoded)
                })
            });
            if !found.is_empty() {
                return found;
            }
        }
        select(&|one| one.reference.id == name || one.reference.to_string() == name)
    }
}

pub fn ambiguous(subject: &str, mut choices: Vec<String>) -> Fault {
    let count = choices.len();
    choices.sort();
    choices.truncate(MATCHES_SHOWN);
    let message = format!(
        "{subject} {count} matches; name one of {}",
        choices.join(", ")
    );
    Fault::rejected("AmbiguousName", message)
}

/// `*` and `?` match within a segment, and `...` matches any number of segments.
fn path_matches(pattern: &str, path: &str) -> bool {
    let segments = |text| str::split(text, '/').filter(|segment| !matches!(*segment, "" | "."));
    let (pattern, path): (Vec<_>, Vec<_>) = (segments(pattern).collect(), segments(path).collect());
    wildcard(&pattern, &path, &"...", |pattern, name| {
        if !pattern.contains(['*', '?']) {
            return pattern == name;
        }
        let (pattern, name): (Vec<_>, Vec<_>) = (pattern.chars().collect(), name.chars().collect());
        wildcard(&pattern, &name, &'*', |a, b| *a == '?' || a == b)
    })
}

/// Backtracks only to the last `any`, so no pattern takes more than quadratic time.
fn wildcard<T: PartialEq>(pattern: &[T], text: &[T], any: &T, same: fn(&T, &T) -> bool) -> bool {
    let (mut p, mut t, mut resume) = (0, 0, None);
    while let Some(item) = text.get(t) {
        match (pattern.get(p), resume) {
            (Some(wanted), _) if wanted == any => {
                p += 1;
                resume = Some((p, t));
            }
            (Some(wanted), _) if same(wanted, item) => (p, t) = (p + 1, t + 1),
            (_, Some((after, from))) => {
                (p, t) = (after, from + 1);
                resume = Some((p, t));
            }
            (_, None) => return false,
        }
    }
    pattern.iter().skip(p).all(|wanted| wanted == any)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree() -> Tree {
        let entities = [
            ("Datacenter", "/eu/dc"),
            ("Folder", "/eu/dc/vm"),
            ("Folder", "/eu/dc/vm/R&D <é>"),
            ("Folder", "/eu/dc/vm/R&D <é>/k8s"),
            ("Folder", "/eu/dc/vm/prod/k8s"),
            ("Folder", "/eu/dc/host/prod"),
            ("Folder", "/eu/dc/vm/prod"),
            ("Folder", "/eu/dc2/vm/other"),
            ("ResourcePool", "/eu/dc/host/c1/Resources"),
            ("ResourcePool", "/eu/dc/host/c1/Resources/pool"),
            ("Network", "/eu/dc/network/10.0.0.0%2f24"),
            ("Datastore", "/eu/dc/datastore/a"),
            ("Datastore", "/eu/dc/datastore/pod/b"),
        ];
        let entity = |(index, (kind, path)): (usize, (&str, &str))| Entity {
            reference: Reference::new(kind, &format!("id-{index}")),
            name: path.rsplit('/').next().unwrap().into(),
            path: path.into(),
        };
        Tree(entities.into_iter().enumerate().map(entity).collect())
    }

    #[test]
    fn every_way_of_naming_an_object_finds_it() {
        use Sought::*;
        for (sought, name, path) in [
            (Folder, "", "vm"),
            (Folder, "vm", "vm"),
            (Folder, "R&D <é>", "vm/R&D <é>"),
            (Folder, "prod", "vm/prod"),
            (Folder, "prod/k8s", "vm/prod/k8s"),
            (Folder, "./vm/prod/k8s/", "vm/prod/k8s"),
            (Folder, "/eu/dc/vm/prod/k8s", "vm/prod/k8s"),
            (Folder, "eu/dc/vm/prod/k8s", "vm/prod/k8s"),
            (Folder, "Folder:id-4", "vm/prod/k8s"),
            (ResourcePool, "", "host/c1/Resources"),
            (ResourcePool, "*/Resources", "host/c1/Resources"),
            (ResourcePool, "/eu/dc/host/c1", "host/c1/Resources"),
            (ResourcePool, "po?l", "host/c1/Resources/pool"),
            (ResourcePool, "/eu/.../pool", "host/c1/Resources/pool"),
            (Network, "10.0.0.0/24", "network/10.0.0.0%2f24"),
            (Network, "10.0.0.0%2f24", "network/10.0.0.0%2f24"),
            (Datastore, "b", "datastore/pod/b"),
        ] {
            let found = tree().find("/eu/dc", sought, name).map(|found| found.path);
            assert_eq!(found, Ok(format!("/eu/dc/{path}")), "{name}");
        }
        for name in ["", "dc", "eu/dc", "/eu/dc"] {
            assert_eq!(tree().find("", Datacenter, name).unwrap().path, "/eu/dc");
        }
    }

    #[test]
    fn a_name_in_another_datacenter_is_not_found() {
        let fault = tree().find("/eu/dc", Sought::Folder, "other").unwrap_err();
        assert_eq!(fault.why().reason, NOT_FOUND);
    }

    #[test]
    fn an_ambiguous_name_lists_its_matches() {
        let fault = tree().find("/eu/dc", Sought::Folder, "k8s").unwrap_err();
        assert_eq!(
            fault.why().message,
            "folder \"k8s\" has 2 matches; name one of /eu/dc/vm/R&D <é>/k8s (Folder:id-3), \
             /eu/dc/vm/prod/k8s (Folder:id-4)"
        );
        let fault = tree().find("/eu/dc", Sought::Datastore, "").unwrap_err();
        assert_eq!(fault.why().reason, "AmbiguousName");
    }
}
