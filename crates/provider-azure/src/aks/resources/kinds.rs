//! The record of which kinds an object may own, in upstream's annotation and format.

use capstan_azure_api::is_aso_api;
use capstan_reconcile::{KindName, Why};

use super::Owner;
use crate::aso::Metadata;

/// `Kind.version.group`, joined by `;`.
pub const OWNED_KINDS: &str = "sigs.k8s.io/cluster-api-provider-azure-owned-aso-kinds";
/// Each costs a watch, and tenants can edit the annotation.
const MOST_RECORDED: usize = 64;

fn parse(annotation: &str) -> impl Iterator<Item = KindName> {
    let entries = annotation.split(';').take(MOST_RECORDED);
    entries.filter_map(|entry| {
        let (kind, rest) = entry.trim().split_once('.')?;
        let (version, group) = rest.split_once('.')?;
        KindName::new(&format!("{group}/{version}"), kind)
    })
}

fn is_same(a: &KindName, b: &KindName) -> bool {
    a.group == b.group && a.kind == b.kind
}

/// Each of ASO's kinds once, at the first version given.
fn distinct(kinds: impl Iterator<Item = KindName>) -> Vec<KindName> {
    let mut distinct: Vec<KindName> = Vec::new();
    for kind in kinds.filter(|kind| is_aso_api(&kind.group, &kind.version)) {
        if !distinct.iter().any(|seen| is_same(seen, &kind)) {
            distinct.push(kind);
        }
    }
    distinct
}

pub fn annotation(kinds: &[KindName]) -> String {
    let entries = distinct(kinds.iter().cloned()).into_iter();
    let entries = entries.map(|it| format!("{}.{}.{}", it.kind, it.version, it.group));
    entries.collect::<Vec<_>>().join(";")
}

pub fn was_recorded(owner: &impl Owner, kind: &KindName) -> bool {
    parse(owner.annotation(OWNED_KINDS).unwrap_or_default()).any(|it| is_same(&it, kind))
}

/// Where the owner's objects may be. Spec and status stand in for an annotation that was erased.
pub fn to_search(owner: &impl Owner) -> Vec<KindName> {
    let listed = owner.resources().iter();
    let listed = listed.filter_map(|it| KindName::new(it.text("/apiVersion"), it.text("/kind")));
    let reported = owner.common_status().resources.iter().filter_map(|it| {
        let it = &it.resource;
        KindName::new(&format!("{}/{}", it.group, it.version), &it.kind)
    });
    let recorded = parse(owner.annotation(OWNED_KINDS).unwrap_or_default());
    distinct(listed.chain(recorded).chain(reported))
}

/// Says how ASO's installation is made to include a kind that cannot be read.
pub fn with_cure(kind: &KindName, why: Why) -> Why {
    let message = match &*why.reason {
        "KindNotInstalled" => format!(
            "the CRD {}.{group} is not installed. Azure Service Operator installs it once it is \
             running with {group}/{} in its --crd-pattern (clusterctl's ADDITIONAL_ASO_CRDS)",
            plural(&kind.kind),
            kind.kind,
            group = kind.group,
        ),
        reason if reason.contains("Forbidden") => format!(
            "{}. A ClusterRole labelled cluster.x-k8s.io/aggregate-to-capz-manager=true can \
             grant get, list, watch, create, patch and delete on it",
            why.message
        ),
        _ => return why,
    };
    Why::new(why.reason, message)
}

fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    let after_consonant = |stem: &&str| !stem.ends_with(['a', 'e', 'o', 'u']);
    match kind.strip_suffix('y').filter(after_consonant) {
        Some(stem) => format!("{stem}ies"),
        None if ["s", "x", "ch", "sh"].iter().any(|end| kind.ends_with(end)) => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn upstreams_annotation_is_read_and_written_back() {
        let stored = "ManagedCluster.v1api20240901.containerservice.azure.com;\
            ResourceGroup.v1api20200601.resources.azure.com";
        assert_eq!(annotation(&parse(stored).collect::<Vec<_>>()), stored);
    }

    #[test]
    fn an_edited_annotation_names_only_asos_kinds() {
        let edited = "Role.v1.rbac.authorization.k8s.io;nonsense;;Secret.v1.";
        assert_eq!(distinct(parse(edited)), []);
    }

    #[test]
    fn plurals_are_asos() {
        let kinds = [
            "NatGateway",
            "UserAssignedIdentity",
            "PublicIPAddress",
            "Vault",
        ];
        let plurals = [
            "natgateways",
            "userassignedidentities",
            "publicipaddresses",
            "vaults",
        ];
        assert_eq!(kinds.map(plural), plurals);
    }
}
