//! Admission of AWSMachine and its template.

use serde_json::{Value, json};

use crate::admission::{admit, fields, with};

fn machine(spec: Value) -> Value {
    with(
        &json!({"spec": {"instanceType": "t3.large"}}),
        json!({"spec": spec}),
    )
}

fn template(spec: Value) -> Value {
    json!({"spec": {"template": machine(spec)}})
}

#[test]
fn the_way_of_the_bootstrap_data_is_defaulted() {
    let inline = json!({"storageType": "UnencryptedUserData"});
    for (spec, added) in [
        (
            json!({}),
            json!({"cloudInit": {"secureSecretsBackend": "secrets-manager"}}),
        ),
        (
            json!({"cloudInit": {"insecureSkipSecretsManager": true}}),
            json!({}),
        ),
        (
            json!({"ignition": {}}),
            json!({"ignition": {"version": "2.3", "storageType": "ClusterObjectStore"}}),
        ),
        (json!({"ignition": inline}), json!({})),
    ] {
        let object = machine(spec);
        assert_eq!(
            admit("AWSMachine", None, object.clone()).0,
            with(&object, json!({"spec": added}))
        );
    }
}

#[test]
fn a_wrong_spec_is_refused_by_its_field() {
    let proxy = json!({"version": "3.1", "proxy": {"httpProxy": "proxy:3128", "noProxy": ["", "*", ".a.example", "10.0.0.0/8"]}});
    let tls = json!({"version": "3.0", "tls": {"certificateAuthorities": ["ftp://a", "data:;base64,YQ=="]}});
    for (spec, refused) in [
        (json!({"sshKeyName": ""}), ""),
        (json!({"sshKeyName": "ops\n"}), "sshKeyName"),
        (
            json!({"rootVolume": {"size": 8, "type": "io1"}}),
            "rootVolume.iops",
        ),
        (
            json!({"nonRootVolumes": [{"size": 8, "throughput": 200}]}),
            "nonRootVolumes[0].throughput nonRootVolumes[0].deviceName",
        ),
        (
            json!({"additionalSecurityGroups": [{"id": "a", "filters": [{"name": "b"}]}]}),
            "additionalSecurityGroups[0]",
        ),
        (json!({"additionalTags": {"aws:a": "b"}}), "additionalTags"),
        (
            json!({"elasticIpPool": {"publicIpv4Pool": "ipv4pool-ec2-1"}}),
            "elasticIpPool.publicIpv4PoolFallbackOrder elasticIpPool",
        ),
        (
            json!({"marketType": "OnDemand", "spotMarketOptions": {}}),
            "marketType",
        ),
        (
            json!({"marketType": "CapacityBlock"}),
            "capacityReservationId",
        ),
        (
            json!({"capacityReservationId": "a", "capacityReservationPreference": "Open"}),
            "capacityReservationPreference",
        ),
        (
            json!({"placementGroupPartition": 2}),
            "placementGroupPartition",
        ),
        (json!({"hostID": "h-1"}), "hostID"),
        (
            json!({"tenancy": "host", "dynamicHostAllocation": {}}),
            "dynamicHostAllocation",
        ),
        (
            json!({"networkInterfaces": ["eni-1"], "publicIP": true}),
            "publicIP",
        ),
        (
            json!({"cloudInit": {"insecureSkipSecretsManager": true, "secureSecretsBackend": "secrets-manager"}}),
            "cloudInit.secureSecretsBackend",
        ),
        (
            json!({"ignition": proxy}),
            "ignition ignition.proxy.noProxy",
        ),
        (
            json!({"ignition": tls}),
            "ignition ignition.tls ignition.tls.certificateAuthorities[0]",
        ),
    ] {
        assert_eq!(
            fields(admit("AWSMachine", None, machine(spec.clone())).1),
            refused
        );
        let in_template = fields(admit("AWSMachineTemplate", None, template(spec)).1);
        assert_eq!(in_template.replace("template.", ""), refused);
    }
    let own = template(json!({"providerID": "aws:///a/i-1"}));
    assert_eq!(
        fields(admit("AWSMachineTemplate", None, own).1),
        "template.providerID"
    );
}

#[test]
fn only_what_can_be_applied_may_change() {
    let old = machine(json!({"privateDnsName": {}}));
    for (change, refused) in [
        (
            json!({"providerID": "a", "instanceID": "b", "cloudInit": {"secretPrefix": "c", "secretCount": 1}}),
            "",
        ),
        (
            json!({"additionalTags": {"a": "b"}, "additionalSecurityGroups": [{"id": "sg-1"}]}),
            "",
        ),
        (json!({"instanceType": "t3.small"}), "instanceType"),
        (
            json!({"privateDnsName": {"enableResourceNameDnsARecord": false}}),
            "",
        ),
        (
            json!({"privateDnsName": {"enableResourceNameDnsARecord": true}}),
            "privateDnsName.enableResourceNameDnsARecord",
        ),
    ] {
        let new = with(&old, json!({"spec": change}));
        assert_eq!(fields(admit("AWSMachine", Some(&old), new).1), refused);
    }
    let changed = |spec| {
        fields(
            admit(
                "AWSMachineTemplate",
                Some(&template(json!({}))),
                template(spec),
            )
            .1,
        )
    };
    assert_eq!(
        changed(json!({"additionalTags": {"a": "b"}})),
        "template.additionalTags"
    );
    assert_eq!(
        changed(json!({"instanceMetadataOptions": {"httpTokens": "required"}})),
        ""
    );
}
