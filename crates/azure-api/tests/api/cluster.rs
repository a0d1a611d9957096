//! Admission of AzureCluster and its template.

use capstan_api::testing;
use capstan_azure_api::{Gates, hooks_with, registrations};
use serde_json::{Value, json};

const CLUSTER: &str = "azurecluster";
const TEMPLATE: &str = "azureclustertemplate";

/// The object with its defaults, and the fields that are then refused.
pub fn admit(gates: Gates, kind: &str, old: Option<&Value>, new: Value) -> (Value, Vec<String>) {
    let request = testing::write(old, &new);
    let (object, verdict) = testing::admit(&hooks_with(gates), &registrations(), kind, request);
    let fields = verdict.refusals.into_iter().map(|it| it.field);
    (object, fields.collect())
}

pub fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

fn cluster(spec: Value) -> Value {
    let identity = json!({"kind": "AzureClusterIdentity", "name": "i"});
    let least = json!({"location": "West Europe", "identityRef": identity});
    json!({"metadata": {"name": "web"}, "spec": with(least, spec)})
}

fn network(spec: Value) -> Value {
    json!({"networkSpec": spec})
}

fn defaulted(gates: Gates, spec: Value) -> Value {
    let (object, refused) = admit(gates, CLUSTER, None, cluster(spec));
    assert_eq!(refused, [""; 0]);
    let again = admit(gates, CLUSTER, Some(&object), object.clone());
    assert_eq!(again, (object.clone(), Vec::new()));
    object
}

#[test]
fn the_least_cluster_gets_upstreams_names() {
    let spec = &defaulted(Gates::default(), json!({}))["spec"];
    assert_eq!(
        (&spec["resourceGroup"], &spec["azureEnvironment"]),
        (&json!("web"), &json!("AzurePublicCloud"))
    );
    let wanted = json!({
        "vnet": {"name": "web-vnet", "resourceGroup": "web", "cidrBlocks": ["10.0.0.0/8"]},
        "subnets": [
            {
                "name": "web-controlplane-subnet", "role": "control-plane", "cidrBlocks": ["10.0.0.0/16"],
                "securityGroup": {"name": "web-controlplane-nsg"},
                "routeTable": {"name": "web-node-routetable"},
            },
            {
                "name": "web-node-subnet", "role": "node", "cidrBlocks": ["10.1.0.0/16"],
                "securityGroup": {"name": "web-node-nsg"},
                "routeTable": {"name": "web-node-routetable"},
                "natGateway": {"name": "web-node-natgw", "ip": {"name": "pip-web-node-natgw"}},
            },
        ],
        "apiServerLB": {
            "name": "web-public-lb", "type": "Public", "sku": "Standard", "idleTimeoutInMinutes": 4,
            "frontendIPs": [{"name": "web-public-lb-frontEnd", "publicIP": {"name": "pip-web-apiserver"}}],
            "backendPool": {"name": "web-public-lb-backendPool"},
        },
    });
    assert_eq!(spec["networkSpec"], wanted);
}

#[test]
fn each_shape_of_network_gets_its_defaults() {
    let two = json!({"subnets": [{"role": "node"}, {"role": "node"}, {"role": "node", "id": "x"}]});
    let one = json!({"subnets": [{"role": "cluster"}]});
    let dual = json!({
        "vnet": {"cidrBlocks": ["10.0.0.0/8", "2001:db8::/48"]},
        "subnets": [{"role": "node", "cidrBlocks": ["10.1.0.0/16", "2001:db8::/64"]}],
    });
    let private = json!({"apiServerLB": {"type": "Internal"}, "controlPlaneOutboundLB": {"frontendIPsCount": 2}});
    let mut gates = Gates::default();
    gates.api_server_ilb = true;
    for (spec, pointer, wanted) in [
        (&two, "/subnets/1/name", json!("web-node-subnet-2")),
        (&two, "/subnets/1/cidrBlocks/0", json!("10.2.0.0/16")),
        (
            &two,
            "/subnets/1/natGateway/ip/name",
            json!("pip-web-node-natgw-2"),
        ),
        (&two, "/subnets/2/natGateway", Value::Null),
        (
            &two,
            "/apiServerLB/frontendIPs/1/name",
            json!("web-public-lb-frontEnd-internal-ip"),
        ),
        (&one, "/subnets/0/natGateway/name", json!("web-natgw")),
        (&one, "/subnets/1", Value::Null),
        (&dual, "/subnets/0/natGateway", Value::Null),
        (
            &dual,
            "/nodeOutboundLB/backendPool/name",
            json!("web-outboundBackendPool"),
        ),
        (
            &dual,
            "/nodeOutboundLB/frontendIPs/0/publicIP/name",
            json!("pip-web-node-outbound"),
        ),
        (
            &private,
            "/apiServerLB/frontendIPs",
            json!([{"name": "web-internal-lb-frontEnd", "privateIP": "10.0.0.100"}]),
        ),
        (
            &private,
            "/controlPlaneOutboundLB/frontendIPs/1/name",
            json!("web-outbound-lb-frontEnd-2"),
        ),
    ] {
        let object = defaulted(gates, network(spec.clone()));
        let found = object["spec"]["networkSpec"].pointer(pointer);
        assert_eq!(
            found.unwrap_or(&Value::Null),
            &wanted,
            "{pointer} of {spec}"
        );
    }
    let hosted = defaulted(gates, json!({"controlPlaneEnabled": false}));
    let hosted = &hosted["spec"]["networkSpec"];
    assert_eq!(
        (&hosted["apiServerLB"], &hosted["subnets"][0]["role"]),
        (&Value::Null, &json!("node"))
    );
}

#[test]
fn each_fault_names_its_field() {
    let subnet = |fields| network(json!({"subnets": [with(json!({"role": "node"}), fields)]}));
    let api = |fields| network(json!({"apiServerLB": fields}));
    let rule = |fields| subnet(json!({"securityGroup": {"securityRules": [fields]}}));
    for (spec, field) in [
        (json!({"identityRef": null}), "spec.identityRef"),
        (json!({"identityRef": {"uid": "1"}}), "identityRef.uid"),
        (
            json!({"azureEnvironment": "AzureGermanCloud"}),
            "azureEnvironment",
        ),
        (json!({"location": "../x"}), "location"),
        (json!({"resourceGroup": "a/b"}), "vnet.resourceGroup"),
        (
            json!({"extendedLocation": {"name": "la", "type": "EdgeZone"}}),
            "extendedLocation",
        ),
        (
            json!({"bastionSpec": {"azureBastion": {"enableTunneling": true}}}),
            "azureBastion.sku",
        ),
        (subnet(json!({"name": "a b"})), "subnets[0].name"),
        (
            subnet(json!({"cidrBlocks": ["192.168.0.0/24"]})),
            "subnets[0].cidrBlocks",
        ),
        (
            subnet(json!({"routeTable": {"id": "/x/other"}})),
            "routeTable.id",
        ),
        (
            subnet(
                json!({"serviceEndpoints": [{"service": "Microsoft.Sql", "locations": ["West Europe"]}]}),
            ),
            "locations",
        ),
        (
            subnet(json!({"privateEndpoints": [{"name": "e"}]})),
            "privateLinkServiceConnections",
        ),
        (rule(json!({"priority": 99})), "priority"),
        (
            rule(json!({"priority": 100, "source": "*", "sources": ["a"]})),
            "sources",
        ),
        (api(json!({"sku": "Basic"})), "apiServerLB.sku"),
        (
            api(json!({"idleTimeoutInMinutes": 31})),
            "idleTimeoutInMinutes",
        ),
        (
            api(
                json!({"type": "Internal", "frontendIPs": [{"name": "f", "privateIP": "10.9.0.1"}]}),
            ),
            "privateIP",
        ),
        (
            network(json!({"nodeOutboundLB": {"frontendIPsCount": i32::MAX}})),
            "frontendIPsCount",
        ),
        (
            network(json!({"controlPlaneOutboundLB": {}})),
            "controlPlaneOutboundLB",
        ),
        (
            network(json!({"privateDNSZoneName": "a.example"})),
            "privateDNSZoneName",
        ),
        (
            network(json!({"privateDNSZoneResourceGroup": "dns"})),
            "privateDNSZoneResourceGroup",
        ),
        (
            network(
                json!({"vnet": {"peerings": [{"remoteVnetName": "a"}, {"remoteVnetName": "A"}]}}),
            ),
            "peerings",
        ),
    ] {
        let (_, refused) = admit(Gates::default(), CLUSTER, None, cluster(spec.clone()));
        assert!(
            matches!(&refused[..], [only] if only.ends_with(field)),
            "{spec}: {refused:?}"
        );
    }
}

#[test]
fn what_azure_cannot_change_is_immutable() {
    let vnet =
        json!({"id": "x", "tags": {"sigs.k8s.io_cluster-api-provider-azure_cluster_web": "owned"}});
    let spec =
        json!({"controlPlaneEndpoint": {"host": "a", "port": 1}, "networkSpec": {"vnet": vnet}});
    let old = defaulted(Gates::default(), spec);
    for (pointer, value, is_fixed) in [
        ("/location", json!("eastus"), true),
        ("/resourceGroup", json!("other"), true),
        ("/controlPlaneEndpoint/host", json!("b"), true),
        ("/networkSpec/vnet/name", json!("other"), true),
        (
            "/networkSpec/apiServerLB/idleTimeoutInMinutes",
            json!(5),
            true,
        ),
        (
            "/networkSpec/subnets/1/cidrBlocks",
            json!(["10.7.0.0/16"]),
            true,
        ),
        (
            "/networkSpec/subnets/1/natGateway/name",
            json!("other"),
            true,
        ),
        (
            "/networkSpec/subnets/1/securityGroup/name",
            json!("other"),
            true,
        ),
        (
            "/networkSpec/vnet/cidrBlocks",
            json!(["10.0.0.0/8", "172.16.0.0/12"]),
            false,
        ),
        ("/identityRef/name", json!("other"), false),
    ] {
        let mut new = old.clone();
        *new["spec"].pointer_mut(pointer).unwrap() = value;
        let (_, refused) = admit(Gates::default(), CLUSTER, Some(&old), new);
        assert_eq!(
            refused.len(),
            usize::from(is_fixed),
            "{pointer}: {refused:?}"
        );
    }
}

#[test]
fn a_spec_of_the_wrong_shape_is_refused_rather_than_a_crash() {
    for spec in [
        network(json!(7)),
        network(json!({"subnets": [7, null, {"role": "node", "natGateway": []}]})),
        network(json!({"apiServerLB": "x", "nodeOutboundLB": [1], "vnet": {"peerings": [1]}})),
        json!({"bastionSpec": {"azureBastion": 1}}),
    ] {
        assert_eq!(
            admit(Gates::default(), CLUSTER, None, cluster(spec))
                .1
                .len(),
            1
        );
    }
}

#[test]
fn a_template_gets_no_names_and_never_changes() {
    let subnets = network(json!({"subnets": [{"name": "nodes", "role": "node"}]}));
    let template = |spec| json!({"spec": {"template": {"spec": spec}}});
    let (old, refused) = admit(Gates::default(), TEMPLATE, None, template(subnets));
    let wanted = json!({"azureEnvironment": "AzurePublicCloud", "networkSpec": {
        "vnet": {"cidrBlocks": ["10.0.0.0/8"]},
        "subnets": [{"name": "nodes", "role": "node", "cidrBlocks": ["10.1.0.0/16"]}],
        "apiServerLB": {"type": "Public", "sku": "Standard", "idleTimeoutInMinutes": 4},
    }});
    assert_eq!((&old, refused.len()), (&template(wanted), 0));
    let new = with(old.clone(), template(json!({"location": "eastus"})));
    let (_, refused) = admit(Gates::default(), TEMPLATE, Some(&old), new);
    assert_eq!(refused, ["spec.template.spec.location"]);
}
