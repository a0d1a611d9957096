use serde_json::{Value, json};

use super::*;

fn parts(spec: Value, has_ilb: bool) -> Vec<Part> {
    let mut whole = json!({
        "location": "West Europe",
        "resourceGroup": "g",
        "networkSpec": {"vnet": {"name": "net", "resourceGroup": "G"}},
    });
    json_patch::merge(&mut whole, &spec);
    let setting = Setting {
        subscription: "s".into(),
        cluster: "c".into(),
        port: 6443,
        has_ilb,
    };
    let spec = serde_json::from_value(whole).unwrap();
    Layout::new(&spec, &setting, &["1".into(), "2".into()]).parts
}

fn of(parts: &[Part], stage: Stage) -> Vec<&Part> {
    parts.iter().filter(|it| it.stage == stage).collect()
}

#[test]
fn subnets_that_share_a_resource_get_one_with_the_rules_of_all() {
    let subnet = |name: &str, rules: [&str; 2]| {
        json!({
            "name": name, "role": "node", "natGateway": {"name": "nat"},
            "securityGroup": {"name": "nsg", "securityRules": rules.map(|it| json!({"name": it}))},
        })
    };
    let subnets = [subnet("a", ["x", "y"]), subnet("b", ["Y", "z"])];
    let parts = parts(json!({"networkSpec": {"subnets": subnets}}), false);
    for stage in [
        Stage::Group,
        Stage::SecurityGroup,
        Stage::Gateway,
        Stage::Address,
    ] {
        assert_eq!(of(&parts, stage).len(), 1, "{stage:?}");
    }
    let group = of(&parts, Stage::SecurityGroup)[0];
    let rules: Vec<_> = group.entries().map(|it| it.name().to_owned()).collect();
    assert_eq!((rules.concat().as_str(), group.serves.len()), ("xyz", 2));
    assert!(parts.iter().all(|it| Stage::of(&it.id) == Some(it.stage)));
    assert_eq!(group.body["location"], "westeurope");
}

#[test]
fn the_internal_twin_takes_the_private_front_end_and_no_outbound_rule() {
    let lb = json!({
        "name": "lb", "type": "Public", "backendPool": {"name": "pool"},
        "frontendIPs": [{"name": "in", "privateIP": "10.0.0.9"}, {"name": "out", "publicIP": {"name": "ip"}}],
    });
    let parts = parts(json!({"networkSpec": {"apiServerLB": lb}}), true);
    let entries = |part: &Part| {
        part.entries()
            .map(|it| it.name().to_owned())
            .collect::<Vec<_>>()
    };
    let balancers = of(&parts, Stage::Balancer);
    assert_eq!(
        entries(balancers[0]),
        ["out", "LBRuleHTTPS", "OutboundNATAllProtocols"]
    );
    assert_eq!(entries(balancers[1]), ["in", "LBRuleHTTPS"]);
    assert_eq!(balancers[1].id.name(), "lb-internal");
    assert_eq!(
        of(&parts, Stage::Address)[0].body["zones"],
        json!(["1", "2"])
    );
}
