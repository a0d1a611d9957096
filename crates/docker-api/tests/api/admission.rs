use capstan_api::admission::{Request, Verdict};
use capstan_api::testing::{self, create, update};
use capstan_docker_api::{hooks, registrations};
use serde_json::{Value, json};

use crate::object;

fn admit(cluster_topology: bool, request: Request) -> (Value, Verdict) {
    let kind = request.object["kind"].as_str().unwrap().to_owned();
    testing::admit(&hooks(cluster_topology), &registrations(), &kind, request)
}

/// The fields for which a request is refused.
fn refused(request: Request) -> Vec<String> {
    let refusals = admit(true, request).1.refusals;
    refusals.into_iter().map(|refusal| refusal.field).collect()
}

fn with_spec(kind: &str, spec: Value) -> Value {
    let spec = if kind.ends_with("Template") {
        json!({"template": {"spec": spec}})
    } else {
        spec
    };
    object("v1beta2", kind, json!({"spec": spec}))
}

const NONE: [&str; 0] = [];

#[test]
fn clusters_get_a_port_a_backend_and_explicit_failure_domains() {
    let domains = json!([{"name": "a"}, {"name": "b", "controlPlane": true}]);
    let docker = with_spec("DockerCluster", json!({"failureDomains": domains}));
    assert_eq!(
        admit(true, create(&docker)).0["spec"],
        json!({
            "controlPlaneEndpoint": {"port": 6443},
            "failureDomains": [{"name": "a", "controlPlane": false}, {"name": "b", "controlPlane": true}],
        })
    );
    let bare = object("v1beta2", "DevCluster", json!({}));
    assert_eq!(
        admit(true, create(&bare)).0["spec"],
        json!({"backend": {"docker": {}}, "controlPlaneEndpoint": {"port": 6443}})
    );
    let chosen = with_spec(
        "DockerCluster",
        json!({"controlPlaneEndpoint": {"port": 443}}),
    );
    assert_eq!(admit(true, create(&chosen)).0, chosen);
}

#[test]
fn in_memory_is_refused_only_when_newly_set() {
    for kind in [
        "DevCluster",
        "DevMachine",
        "DevClusterTemplate",
        "DevMachineTemplate",
    ] {
        let simulated = with_spec(kind, json!({"backend": {"inMemory": {}}}));
        let refusals = admit(true, create(&simulated)).1.refusals;
        assert_eq!(refusals.len(), 1, "{kind}");
        assert!(refusals[0].field.ends_with("spec.backend.inMemory"));
        assert!(refusals[0].message.contains("use backend.docker"));

        let real = with_spec(kind, json!({"backend": {"docker": {}}}));
        assert!(refused(update(&real, &simulated)).contains(&refusals[0].field));

        let mut held = simulated.clone();
        held["metadata"]["finalizers"] = json!(["a.example/b"]);
        assert_eq!(refused(update(&held, &simulated)), NONE, "{kind}");
    }
}

#[test]
fn templates_are_immutable_except_in_a_topology_dry_run() {
    let machine = [json!({"customImage": "a"}), json!({"customImage": "b"})];
    let cluster = [json!({}), json!({"loadBalancer": {"imageTag": "b"}})];
    let dev = |specs: &[Value; 2]| specs.clone().map(|it| json!({"backend": {"docker": it}}));
    for (kind, specs, field) in [
        (
            "DevMachineTemplate",
            dev(&machine),
            "backend.docker.customImage",
        ),
        (
            "DevClusterTemplate",
            dev(&cluster),
            "backend.docker.loadBalancer",
        ),
        ("DockerMachineTemplate", machine, "customImage"),
        ("DockerClusterTemplate", cluster, "loadBalancer"),
    ] {
        let [old, new] = specs.map(|spec| with_spec(kind, spec));
        let mut marked = new.clone();
        marked["metadata"]["annotations"] = json!({"topology.cluster.x-k8s.io/dry-run": ""});
        let dry = |request| Request {
            dry_run: true,
            ..request
        };
        for request in [
            update(&old, &new),
            update(&old, &marked),
            dry(update(&old, &new)),
        ] {
            assert_eq!(refused(request), [format!("spec.template.spec.{field}")]);
        }
        assert_eq!(refused(dry(update(&old, &marked))), NONE);
        // The stored object lacks the defaults that this update receives.
        assert_eq!(refused(update(&old, &old)), NONE);
    }
}

#[test]
fn a_machine_keeps_its_image_but_may_get_an_id() {
    let old = with_spec("DockerMachine", json!({"customImage": "a"}));
    let identified = with_spec(
        "DockerMachine",
        json!({"customImage": "a", "providerID": "x"}),
    );
    assert_eq!(refused(update(&old, &identified)), NONE);
    assert_eq!(
        refused(update(&old, &with_spec("DockerMachine", json!({})))),
        ["spec.customImage"]
    );
    let dev = |image| {
        with_spec(
            "DevMachine",
            json!({"backend": {"docker": {"customImage": image}}}),
        )
    };
    assert_eq!(
        refused(update(&dev("a"), &dev("b"))),
        ["spec.backend.docker.customImage"]
    );
}

#[test]
fn bad_values_are_refused_by_field_and_never_trap_a_stored_object() {
    let mut labelled = with_spec("DockerMachineTemplate", json!({}));
    labelled["spec"]["template"]["metadata"] = json!({"labels": {"example.com/ok": "not ok"}});
    let mut annotated = with_spec("DevClusterTemplate", json!({}));
    annotated["spec"]["template"]["metadata"] =
        json!({"annotations": {"a/b/c": "", "Example.com/A": ""}});
    let unsorted = json!({"failureDomains": [{"name": "b"}, {"name": "a"}]});
    let huge_port = json!({"controlPlaneEndpoint": {"port": 1_i64 << 40}});
    for (bad, field) in [
        (labelled, "spec.template.metadata.labels"),
        (annotated, "spec.template.metadata.annotations"),
        (with_spec("DockerCluster", unsorted), "spec.failureDomains"),
        (
            with_spec("DockerCluster", huge_port),
            "spec.controlPlaneEndpoint.port",
        ),
        (
            with_spec("DockerMachine", json!({"bootstrapTimeout": "5 minutes"})),
            "spec.bootstrapTimeout",
        ),
    ] {
        assert_eq!(refused(create(&bad)), [field]);
        assert_eq!(refused(update(&bad, &bad)), NONE, "{field}");
    }
}

#[test]
fn cluster_templates_need_the_feature_gate_to_be_created() {
    for kind in ["DockerClusterTemplate", "DevClusterTemplate"] {
        let template = with_spec(kind, json!({}));
        assert_eq!(refused(create(&template)), NONE);
        let refusals = admit(false, create(&template)).1.refusals;
        assert!(
            refusals[0]
                .message
                .contains("--feature-gates=ClusterTopology=true")
        );
        assert!(admit(false, update(&template, &template)).1.is_allowed());
    }
}
