use anyhow::Result;
use capstan_testbed::moto::texts;
use capstan_testbed::plane::{condition, text};
use capstan_testbed::proxy::Action;
use capstan_tests_rosa::manifests::{self, INFRASTRUCTURE, OCM_SECRET, role_arn};
use capstan_tests_rosa::{Bed, fake_ocm};
use serde_json::{Value, json};

use crate::wire::{assert_at_rest, field, mutations, on, refuse, sent};
use crate::{inherit, proxied};

const FINALIZER: &str = "rosaroleconfigs.infrastructure.cluster.x-k8s.io";
pub const INSTALLER: &str = "acct-HCP-ROSA-Installer-Role";
pub const INGRESS: &str = "oper-openshift-ingress-operator-cloud-credentials";
pub const BOUNDARY: &str = "arn:aws:iam::aws:policy/service-role/ROSASRESupportPolicy";
/// Eleven roles and a provider.
const EVERYTHING: usize = 12;

pub fn config(name: &str, changes: Value) -> Value {
    let mut spec = json!({
        "accountRoleConfig": {"prefix": "acct", "version": "4.17.1"},
        "operatorRoleConfig": {"prefix": "oper"},
        "credentialsSecretRef": {"name": OCM_SECRET},
    });
    json_patch::merge(&mut spec, &changes);
    manifests::object(INFRASTRUCTURE, "ROSARoleConfig", name, spec)
}

pub async fn about(bed: &Bed, action: &str, role: &str) -> Result<String> {
    bed.aws.call("iam", action, &[("RoleName", role)]).await
}

async fn assert_nothing_is_left(bed: &Bed) -> Result<()> {
    assert_eq!(bed.aws.inventory().await?, [""; 0]);
    assert_eq!(bed.ocm.inventory(), [""; 0]);
    assert_eq!(fake_ocm().await?.violations(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn roles_are_made_changed_and_deleted_after_their_last_cluster() -> Result<()> {
    let (bed, proxy) = proxied("roles").await?;
    let object = bed
        .apply(config(
            "roles",
            json!({"accountRoleConfig": {"path": "/rosa/"}}),
        ))
        .await?;
    let ready = bed.ready(&object).await?;
    assert_eq!(condition(&ready, "RosaRoleConfigReady")["status"], "True");
    let (status, arn) = (&ready["status"], |name| {
        role_arn(bed.aws.id(), &format!("rosa/{name}"))
    });
    assert_eq!(
        status["accountRolesRef"]["installerRoleARN"],
        arn(INSTALLER)
    );
    assert_eq!(status["operatorRolesRef"]["ingressARN"], arn(INGRESS));
    assert_eq!(status["oidcID"], bed.ocm.oidc_configs()[0]["id"]);
    assert_eq!(bed.aws.inventory().await?.len(), EVERYTHING);
    for (role, policy) in [
        (INSTALLER, "ROSAInstallerPolicy"),
        (INGRESS, "ROSAIngressOperatorPolicy"),
    ] {
        let attached = about(&bed, "ListAttachedRolePolicies", role).await?;
        assert_eq!(texts(&attached, "PolicyName"), [policy]);
    }
    let created = sent(&proxy, "CreateRole");
    let trust = |suffix| {
        let role = created
            .iter()
            .find(|it| field(it, "RoleName").ends_with(suffix))
            .unwrap();
        let trust: Value = serde_json::from_str(&field(role, "AssumeRolePolicyDocument")).unwrap();
        trust["Statement"][0].clone()
    };
    let red_hat = "arn:aws:iam::710019948333:role/RH-Managed-OpenShift-Installer";
    assert_eq!(trust(INSTALLER)["Principal"]["AWS"][0], red_hat);
    let registry = trust("installer-cloud-credentials");
    assert_eq!(
        registry["Principal"]["Federated"],
        status["oidcProviderARN"]
    );
    let issuer = text(status, "/oidcProviderARN").split_once('/').unwrap().1;
    let subjects = ["cluster-image-registry-operator", "registry"]
        .map(|it| format!("system:serviceaccount:openshift-image-registry:{it}"));
    assert_eq!(
        registry["Condition"]["StringEquals"],
        json!({format!("{issuer}:sub"): subjects})
    );

    let shared = json!({"routeRoleARN": role_arn("111111111111", "dns"), "vpcEndpointRoleArn": role_arn("111111111111", "vpce")});
    let changes = json!({"operatorRoleConfig": {"permissionsBoundaryARN": BOUNDARY, "sharedVPCConfig": shared}});
    bed.edit(&object, changes).await?;
    assert_at_rest(&bed, &proxy, &object, "GetOpenIDConnectProvider").await?;
    assert!(about(&bed, "GetRole", INGRESS).await?.contains(BOUNDARY));
    assert!(!about(&bed, "GetRole", INSTALLER).await?.contains(BOUNDARY));
    let grants = sent(&proxy, "PutRolePolicy");
    let grants = grants.iter().map(|it| field(it, "PolicyDocument"));
    let grants: Vec<_> = grants
        .map(|it| (it.contains("/dns"), it.contains("/vpce")))
        .collect();
    assert_eq!(grants, [(true, false), (true, true)]);

    let sts = json!({"role_arn": arn(INSTALLER)});
    bed.ocm
        .seed_cluster(json!({"name": "tenant", "aws": {"sts": sts}}));
    bed.plane.delete(&object).await?;
    assert!(
        bed.says(&object, "Ready", "InUse")
            .await?
            .contains("tenant")
    );
    assert_eq!(bed.aws.inventory().await?.len(), EVERYTHING);
    bed.ocm.remove_cluster("tenant");
    bed.plane.wait_gone(&object).await?;
    assert_nothing_is_left(&bed).await
}

#[tokio::test]
async fn interruptions_and_a_lost_status_duplicate_nothing() -> Result<()> {
    let (bed, proxy) = proxied("interrupted").await?;
    proxy.add(
        on("CreateOpenIDConnectProvider").times(1),
        Action::LoseReply,
    );
    let held = proxy.add(on("CreateRole").nth(5), Action::HoldAfter);
    let object = bed.apply(config("roles", json!({}))).await?;
    held.wait_hits(1).await?;
    bed.manager.restart().await?;
    let id = bed.ready(&object).await?["status"]["oidcID"].clone();
    assert_eq!(sent(&proxy, "CreateRole").len(), 11);
    assert_eq!(sent(&proxy, "AttachRolePolicy").len(), 11);

    // As after a move.
    bed.plane.patch_status(&object, Value::Null).await?;
    bed.shows(&object, "/status/oidcID", id).await?;
    assert_eq!(bed.ocm.oidc_configs().len(), 1);

    let held = proxy.add(on("DeleteRole").nth(6), Action::HoldAfter);
    bed.plane.delete(&object).await?;
    held.wait_hits(1).await?;
    bed.manager.restart().await?;
    bed.plane.wait_gone(&object).await?;
    assert_nothing_is_left(&bed).await
}

#[tokio::test]
async fn what_failed_halfway_names_the_permission_and_deletes_clean() -> Result<()> {
    let (bed, proxy) = proxied("halfway").await?;
    let denial = "User: u is not authorized to perform: iam:TagRole on resource: r";
    proxy.add(
        on("CreateRole").after(2),
        refuse(403, "AccessDenied", denial),
    );
    let object = bed.apply(config("roles", json!({}))).await?;
    assert!(
        bed.says(&object, "Ready", "MissingPermission")
            .await?
            .contains("iam:TagRole")
    );
    assert_eq!(bed.aws.inventory().await?.len(), 3);

    // Another organisation would see none of the clusters that use the roles.
    let stranger = fake_ocm()
        .await?
        .account(&format!("{}-stranger", bed.namespace));
    bed.set_secret(OCM_SECRET, &stranger.secret()).await?;
    bed.says(&object, "Ready", "OrganizationChanged").await?;
    bed.set_secret(OCM_SECRET, &bed.ocm.secret()).await?;
    bed.delete(&object).await?;
    assert_nothing_is_left(&bed).await
}

#[tokio::test]
async fn nothing_foreign_is_used_or_deleted() -> Result<()> {
    let (bed, proxy) = proxied("foreign").await?;
    let form = [
        ("RoleName", "else-kube-system-kms-provider"),
        ("AssumeRolePolicyDocument", "{}"),
        ("Tags.member.1.Key", "red-hat-managed"),
        ("Tags.member.1.Value", "true"),
    ];
    bed.aws.call("iam", "CreateRole", &form).await?;
    let id = bed.ocm.seed_oidc_config();
    let unmanaged = |account, operator| {
        json!({
            "accountRoleConfig": {"prefix": account},
            "operatorRoleConfig": {"prefix": operator, "oidcID": id},
            "oidcProviderType": "Unmanaged",
        })
    };
    let first = bed
        .apply(config("first", unmanaged("acct", "oper")))
        .await?;
    assert_eq!(bed.ready(&first).await?["status"]["oidcID"], id.as_str());
    let before = mutations(&proxy);

    for (name, changes) in [("rival", json!({})), ("clash", unmanaged("free", "else"))] {
        let object = bed.apply(config(name, changes)).await?;
        bed.says(&object, "Ready", "NameClash").await?;
        bed.delete(&object).await?;
    }
    assert_eq!(mutations(&proxy), before);
    bed.delete(&first).await?;
    assert_eq!(
        bed.aws.inventory().await?,
        ["role else-kube-system-kms-provider"]
    );
    assert_eq!(bed.ocm.oidc_configs().len(), 1);
    assert_eq!(
        bed.ocm
            .mutations()
            .iter()
            .filter(|it| it.path.contains("oidc_configs"))
            .count(),
        0
    );
    Ok(())
}

#[tokio::test]
async fn the_go_providers_roles_are_taken_over_unchanged() -> Result<()> {
    let (bed, proxy) = proxied("takeover").await?;
    // They differ from ours only in lacking the mark.
    let first = bed.apply(config("first", json!({}))).await?;
    let mut status = bed.ready(&first).await?["status"].take();
    bed.plane
        .annotate(&first, "capstan.dev/orphan", Some("true"))
        .await?;
    bed.delete(&first).await?;
    for line in bed.aws.inventory().await? {
        let (action, target) = match line.split_once(' ').unwrap() {
            ("role", name) => ("UntagRole", ("RoleName", name)),
            (_, arn) => (
                "UntagOpenIDConnectProvider",
                ("OpenIDConnectProviderArn", arn),
            ),
        };
        let form = [
            target,
            ("TagKeys.member.1", "capstan.dev/namespace"),
            ("TagKeys.member.2", "capstan.dev/name"),
            ("TagKeys.member.3", "capstan.dev/token"),
            ("TagKeys.member.4", "capstan.dev/ocm-organization"),
        ];
        bed.aws.call("iam", action, &form).await?;
    }
    let before = mutations(&proxy);

    status["conditions"] = Value::Null;
    let object = inherit(&bed, config("roles", json!({})), FINALIZER, status.clone()).await?;
    assert_eq!(
        bed.ready(&object).await?["status"]["oidcID"],
        status["oidcID"]
    );
    assert_eq!(mutations(&proxy), before);
    bed.delete(&object).await?;
    assert_nothing_is_left(&bed).await
}

#[tokio::test]
async fn policies_come_only_from_an_ocm_that_the_operator_trusts() -> Result<()> {
    let (bed, proxy) = proxied("untrusted").await?;
    // The same fake, under a name that the manager's flag does not list.
    let mut secret = bed.ocm.secret();
    let unlisted = fake_ocm().await?.url().replace("127.0.0.1", "localhost");
    secret.insert("ocmApiUrl".into(), unlisted);
    bed.set_secret(OCM_SECRET, &secret).await?;
    let object = bed.apply(config("roles", json!({}))).await?;
    let is_settled = |it: &Value| {
        let ready = condition(it, "Ready");
        ready["status"] == "True" || ready["reason"] == "UntrustedOCM"
    };
    let settled = bed.plane.wait(&object, "settled", is_settled).await?;
    assert_eq!(condition(&settled, "Ready")["reason"], "UntrustedOCM");
    assert!(mutations(&proxy).is_empty() && bed.ocm.mutations().is_empty());

    bed.set_secret(OCM_SECRET, &bed.ocm.secret()).await?;
    bed.ready(&object).await?;
    bed.set_secret(OCM_SECRET, &secret).await?;
    bed.says(&object, "Ready", "UntrustedOCM").await?;
    bed.delete(&object).await?;
    assert_nothing_is_left(&bed).await
}
