//! Identities belong to no namespace, so these tests share one manager that sees them all.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use capstan_testbed::fields::Ledger;
use capstan_testbed::moto::Account;
use capstan_testbed::plane::{Manager, Plane, Ref, condition, items, text};
use capstan_testbed::proxy::{Proxy, Request, Rule};
use capstan_testbed::tools;
use capstan_testbed::wait::eventually;
use capstan_tests_rosa::manifests::{self, INFRASTRUCTURE, role_arn};
use capstan_tests_rosa::{Bed, FLAGS, moto, name};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::network;
use crate::wire::{field, refuse, replace, scope, sent};

const HOME: &str = "capa-system";

struct Shared {
    plane: Plane,
    crds: Vec<Value>,
    proxy: Proxy,
    /// Where the manager's own key leads.
    own: Account,
    manager: Manager,
}

/// A namespace, and an account for it.
struct Tenant {
    shared: &'static Shared,
    plane: &'static Plane,
    namespace: String,
    aws: Account,
}

async fn start() -> Result<Shared> {
    let (plane, moto) = tokio::try_join!(Plane::builder().start(), moto())?;
    let provider = plane.install(tools::manager("capa-manager")?).await?;
    let (proxy, own) = (Proxy::tcp(moto.url(), None)?, moto.account().await?);
    let manager = provider.manager().webhooks().args(FLAGS.iter().copied());
    let manager = (own.env().into_iter()).fold(manager, |it, (name, value)| it.env(name, value));
    let manager = manager
        .env("AWS_ENDPOINT_URL", proxy.url())
        .env("AWS_ACCESS_KEY_ID", format!("{}\n", own.key_id))
        .env("POD_NAMESPACE", HOME);
    let manager = manager.start().await?;
    Ok(Shared {
        crds: provider.crds().into(),
        plane,
        proxy,
        own,
        manager,
    })
}

fn refer(identity: &Value) -> Value {
    json!({"kind": identity["kind"], "name": name(identity)})
}

impl Tenant {
    async fn new(label: &str) -> Result<Self> {
        static SHARED: OnceCell<Shared> = OnceCell::const_new();
        let shared = SHARED.get_or_try_init(start).await?;
        Ok(Self {
            shared,
            plane: &shared.plane,
            namespace: shared.plane.namespace(label).await?,
            aws: moto().await?.account().await?,
        })
    }

    /// Open to every namespace, unless `changes` say otherwise.
    async fn identity(&self, kind: &str, name: &str, changes: Value) -> Result<Value> {
        let mut spec = json!({"allowedNamespaces": {}});
        json_patch::merge(&mut spec, &changes);
        let (kind, name) = (
            format!("AWSCluster{kind}Identity"),
            format!("{}-{name}", self.namespace),
        );
        self.plane
            .apply(&manifests::object(INFRASTRUCTURE, &kind, &name, spec))
            .await
    }

    async fn store_key(&self, id: &str) -> Result<Value> {
        let data = BTreeMap::from([
            ("AccessKeyID".into(), format!("{id}\n")),
            (
                "SecretAccessKey".into(),
                format!("{}\r\n", self.aws.secret_key),
            ),
        ]);
        let mut secret = manifests::secret(&self.namespace, &data);
        secret["metadata"]["namespace"] = HOME.into();
        self.plane.apply(&secret).await
    }

    async fn key(&self, id: &str) -> Result<Value> {
        self.store_key(id).await?;
        self.identity("Static", "key", json!({"secretRef": self.namespace}))
            .await
    }

    async fn role(&self, name: &str, source: &Value, mut spec: Value) -> Result<Value> {
        spec["sourceIdentityRef"] = refer(source);
        if spec["roleARN"].is_null() {
            spec["roleARN"] = role_arn(self.aws.id(), name).into();
        }
        self.identity("Role", name, spec).await
    }

    async fn network(&self, name: &str, identity: Option<&Value>) -> Result<Value> {
        let mut object = network(name, json!({"identityRef": identity.map(refer)}));
        object["metadata"]["namespace"] = self.namespace.as_str().into();
        self.plane.apply(&object).await
    }

    async fn allow(&self, identity: &Value, allowed: Value) -> Result<Value> {
        self.plane
            .patch(identity, json!({"spec": {"allowedNamespaces": allowed}}))
            .await
    }

    /// Waits for `Ready` to have this reason, or none, and returns its message.
    async fn says(&self, object: &Value, reason: Option<&str>) -> Result<String> {
        let holds = |it: &Value| {
            let ready = condition(it, "Ready");
            !ready.is_null() && ready["reason"].as_str() == reason
        };
        let object = self
            .plane
            .wait(object, reason.unwrap_or("ready"), holds)
            .await?;
        Ok(text(condition(&object, "Ready"), "/message").into())
    }

    /// Has `allow` give `user`'s identity each form of `allowedNamespaces`, for and against us.
    async fn walk_allowed(
        &self,
        kind: &str,
        user: &Value,
        allow: impl AsyncFn(Value) -> Result<Value>,
    ) -> Result<Ledger> {
        let mut ledger = Ledger::new(&self.shared.crds, &format!("AWSCluster{kind}Identity"))?;
        let namespace = Ref::new("v1", "Namespace", "", &self.namespace);
        self.plane
            .patch(namespace, json!({"metadata": {"labels": {"crew": "a"}}}))
            .await?;
        let selector = |crew, operator| {
            let expression = json!({"key": "crew", "operator": operator, "values": ["a"]});
            json!({"list": null, "selector": {"matchLabels": {"crew": crew}, "matchExpressions": [expression]}})
        };
        let refused = Some("PrincipalUsageUnauthorized");
        for (allowed, reason) in [
            (selector("b", "In"), refused),
            (json!({"list": [self.namespace], "selector": null}), None),
            (selector("a", "NotIn"), refused),
            (selector("a", "In"), None),
        ] {
            let identity = allow(allowed).await?;
            ledger
                .of(&identity)
                .shown("allowedNamespaces", self.says(user, reason).await.is_ok());
        }
        Ok(ledger)
    }

    fn assuming(&self, role: &str) -> impl Fn(&Request) -> bool + use<> {
        let arn = role_arn(self.aws.id(), role);
        move |request| field(request, "RoleArn") == arn
    }
}

/// It is made when needed, and cannot be changed, only replaced.
#[tokio::test]
async fn every_field_of_awsclustercontrolleridentity() -> Result<()> {
    let tenant = Tenant::new("own").await?;
    let identity = Ref::new(
        INFRASTRUCTURE,
        "AWSClusterControllerIdentity",
        "",
        "default",
    );
    assert_eq!(tenant.plane.find(identity.clone()).await?, None);
    let object = tenant.network("own", None).await?;
    tenant.says(&object, None).await?;
    assert_eq!(
        tenant.plane.get(identity.clone()).await?["spec"],
        json!({"allowedNamespaces": {}})
    );
    assert_eq!(tenant.shared.own.inventory().await?, ["stack own"]);

    let replace = async |allowed| {
        tenant.plane.delete(identity.clone()).await?;
        tenant.says(&object, Some("CredentialsUnavailable")).await?;
        let mut stricter = manifests::controller_identity();
        json_patch::merge(&mut stricter["spec"]["allowedNamespaces"], &allowed);
        tenant.plane.create(&stricter).await
    };
    tenant
        .walk_allowed("Controller", &object, replace)
        .await?
        .finish()
}

#[tokio::test]
async fn every_field_of_awsclusterstaticidentity() -> Result<()> {
    let tenant = Tenant::new("static").await?;
    let key = tenant.key(&tenant.aws.key_id).await?;
    let object = tenant.network("web", Some(&key)).await?;
    let allow = async |allowed| tenant.allow(&key, allowed).await;
    let mut ledger = tenant.walk_allowed("Static", &object, allow).await?;
    ledger
        .of(&key)
        .shown("secretRef", tenant.aws.inventory().await? == ["stack web"]);
    ledger.finish()
}

/// A chain of roles is followed, and outlives its users.
#[tokio::test]
async fn every_field_of_awsclusterroleidentity() -> Result<()> {
    let tenant = Tenant::new("chain").await?;
    let (plane, proxy) = (tenant.plane, &tenant.shared.proxy);
    let target = moto().await?.account().await?;
    let key = tenant.key(&tenant.aws.key_id).await?;
    let hop = tenant.role("hop", &key, json!({})).await?;
    let policy = r#"{"Version":"2012-10-17","Statement":[]}"#;
    let settings = json!({
        "roleARN": role_arn(target.id(), "last"),
        "externalID": "a&b=c",
        "sessionName": "team",
        "durationSeconds": 1800,
        "inlinePolicy": policy,
        "policyARNs": ["arn:aws:iam::aws:policy/ReadOnlyAccess"],
    });
    let last = tenant.role("last", &hop, settings).await?;
    let object = tenant.network("web", Some(&last)).await?;
    tenant.says(&object, None).await?;
    assert_eq!(target.inventory().await?, ["stack web"]);
    assert_eq!(tenant.aws.inventory().await?, [""; 0]);

    let calls = sent(proxy, "AssumeRole");
    let first = calls.iter().find(|it| tenant.assuming("hop")(it)).unwrap();
    assert!(scope(first).starts_with(&tenant.aws.key_id));
    assert_eq!(field(first, "ExternalId"), "");
    let second = calls
        .iter()
        .find(|it| field(it, "RoleArn").contains(target.id()))
        .unwrap();
    let allow = async |allowed| tenant.allow(&last, allowed).await;
    let mut ledger = tenant.walk_allowed("Role", &object, allow).await?;
    (ledger.of(&last))
        .equals("roleARN", field(second, "RoleArn"))
        .equals("externalID", field(second, "ExternalId"))
        .equals("sessionName", field(second, "RoleSessionName"))
        .equals("durationSeconds", field(second, "DurationSeconds"))
        .equals("inlinePolicy", field(second, "Policy"))
        .equals("policyARNs", [field(second, "PolicyArns.member.1.arn")])
        .shown("sourceIdentityRef", scope(second).starts_with("ASIA"));
    ledger.finish()?;
    let secret = Ref::new("v1", "Secret", HOME, &tenant.namespace);
    let is_owned =
        |it: &Value| it["metadata"]["ownerReferences"][0]["uid"] == key["metadata"]["uid"];
    plane
        .wait(secret, "owned by its identity", is_owned)
        .await?;

    for identity in [&key, &hop, &last] {
        let is_held = |it: &Value| !items(it, "/metadata/finalizers").is_empty();
        plane.wait(identity, "held", is_held).await?;
        plane.delete(identity).await?;
    }
    let explained = || async {
        let events = plane.events("default", name(&key)).await?;
        ensure!(
            events.iter().any(|it| it["reason"] == "IdentityInUse"),
            "{events:?}"
        );
        Ok(())
    };
    eventually("the reason for the wait", explained).await?;
    plane.delete(&object).await?;
    for gone in [&object, &last, &hop, &key] {
        plane.wait_gone(gone).await?;
    }
    assert_eq!(target.inventory().await?, [""; 0]);
    assert!(!tenant.shared.manager.log().contains(&tenant.aws.secret_key));
    Ok(())
}

#[tokio::test]
async fn every_link_must_allow_the_namespace_also_for_deletion() -> Result<()> {
    const OWN: Option<&str> = Some("PrincipalUsageUnauthorized");
    const SOURCE: Option<&str> = Some("SourcePrincipalUsageUnauthorized");
    let tenant = Tenant::new("allowed").await?;
    let (plane, namespace) = (tenant.plane, &tenant.namespace);
    let key = tenant.key(&tenant.aws.key_id).await?;
    tenant
        .allow(&key, json!({"selector": {"matchLabels": {"team": "a"}}}))
        .await?;
    let role = tenant
        .role("role", &key, json!({"allowedNamespaces": null}))
        .await?;
    let object = tenant.network("web", Some(&role)).await?;
    assert!(tenant.says(&object, OWN).await?.contains(name(&role)));

    tenant.allow(&role, json!({"list": [namespace]})).await?;
    assert!(tenant.says(&object, SOURCE).await?.contains(name(&key)));
    assert_eq!(
        tenant
            .shared
            .proxy
            .count(|it| scope(it).starts_with(&tenant.aws.key_id)),
        0
    );
    let labels = json!({"metadata": {"labels": {"team": "a"}}});
    plane
        .patch(Ref::new("v1", "Namespace", "", namespace), labels)
        .await?;
    tenant.says(&object, None).await?;

    tenant.allow(&role, json!({"list": []})).await?;
    tenant.says(&object, OWN).await?;
    plane.delete(&object).await?;
    plane.wait_condition(&object, "Deleting", "True").await?;
    assert_eq!(tenant.aws.inventory().await?, ["stack web"]);
    tenant.allow(&role, json!({"list": null})).await?;
    plane.wait_gone(&object).await?;
    assert_eq!(tenant.aws.inventory().await?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_cycle_is_named_and_holds_nothing() -> Result<()> {
    let tenant = Tenant::new("cycle").await?;
    let later = json!({
        "kind": "AWSClusterRoleIdentity",
        "metadata": {"name": format!("{}-b", tenant.namespace)},
    });
    let a = tenant.role("a", &later, json!({})).await?;
    let b = tenant.role("b", &a, json!({})).await?;
    let object = tenant.network("web", Some(&a)).await?;
    let message = tenant.says(&object, Some("IdentityCycle")).await?;
    assert!(
        message.contains(&[name(&a), name(&b), name(&a)].join(" -> ")),
        "{message}"
    );
    for each in [&a, &b, &object] {
        tenant.plane.delete(each).await?;
        tenant.plane.wait_gone(each).await?;
    }
    Ok(())
}

#[tokio::test]
async fn one_identitys_session_never_serves_another() -> Result<()> {
    let tenant = Tenant::new("apart").await?;
    let key = tenant.key(&tenant.aws.key_id).await?;
    let settings = |id| json!({"roleARN": role_arn(tenant.aws.id(), "same"), "externalID": id});
    let right = tenant.role("right", &key, settings("right")).await?;
    let wrong = tenant.role("wrong", &key, settings("wrong")).await?;
    let mistaken = Rule::when(|it| field(it, "ExternalId") == "wrong");
    tenant
        .shared
        .proxy
        .add(mistaken, refuse(403, "AccessDenied", "Not authorized."));

    tenant
        .says(&tenant.network("right", Some(&right)).await?, None)
        .await?;
    let object = tenant.network("wrong", Some(&wrong)).await?;
    let message = tenant.says(&object, Some("RoleNotAssumed")).await?;
    assert!(
        message.contains("role/same") && message.contains("external id"),
        "{message}"
    );
    assert_eq!(tenant.aws.inventory().await?, ["stack right"]);
    Ok(())
}

#[tokio::test]
async fn a_revoked_key_is_tried_once_for_all_and_a_new_one_works() -> Result<()> {
    let tenant = Tenant::new("revoked").await?;
    let revoked = Rule::when(|it| scope(it).starts_with("AKIAREVOKED/"));
    let refusals = (tenant.shared.proxy).add(revoked, refuse(403, "InvalidClientTokenId", "No."));
    let key = tenant.key("AKIAREVOKED").await?;
    let mut objects = Vec::new();
    for name in ["a", "b", "c"] {
        objects.push(tenant.network(name, Some(&key)).await?);
    }
    for object in &objects {
        tenant.says(object, Some("InvalidCredentials")).await?;
    }
    assert_eq!(refusals.hits(), 1);
    tenant.store_key(&tenant.aws.key_id).await?;
    for object in &objects {
        tenant.says(object, None).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_session_is_renewed_when_it_ends_and_not_before() -> Result<()> {
    let tenant = Tenant::new("renewal").await?;
    let proxy = &tenant.shared.proxy;
    let short = Rule::when(tenant.assuming("role")).times(1);
    proxy.add(short, replace("Expiration", "2020-01-01T00:00:00Z"));
    let role = tenant
        .role("role", &tenant.key(&tenant.aws.key_id).await?, json!({}))
        .await?;
    tenant
        .says(&tenant.network("web", Some(&role)).await?, None)
        .await?;
    assert_eq!(proxy.count(tenant.assuming("role")), 2);
    Ok(())
}

#[tokio::test]
async fn an_identity_of_another_account_neither_duplicates_nor_abandons() -> Result<()> {
    let (tenant, other) = (Tenant::new("first").await?, Tenant::new("second").await?);
    let (key, foreign) = (
        tenant.key(&tenant.aws.key_id).await?,
        other.key(&other.aws.key_id).await?,
    );
    let (plane, object) = (tenant.plane, tenant.network("web", Some(&key)).await?);
    tenant.says(&object, None).await?;
    plane
        .patch(&object, json!({"spec": {"identityRef": refer(&foreign)}}))
        .await?;
    assert!(
        tenant
            .says(&object, Some("AccountChanged"))
            .await?
            .contains(tenant.aws.id())
    );

    plane.delete(&object).await?;
    plane.wait_condition(&object, "Deleting", "True").await?;
    plane
        .patch(&object, json!({"spec": {"identityRef": refer(&key)}}))
        .await?;
    plane.wait_gone(&object).await?;
    assert_eq!(tenant.aws.inventory().await?, [""; 0]);
    assert_eq!(other.aws.inventory().await?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn another_namespaces_manager_does_not_release_an_identity_in_use() -> Result<()> {
    let (bed, other) = tokio::try_join!(Bed::new("user"), Bed::new("bystander"))?;
    let spec = json!({
        "roleARN": role_arn(bed.aws.id(), "role"),
        "sourceIdentityRef": refer(&manifests::controller_identity()),
        "allowedNamespaces": {},
    });
    let role = manifests::object(
        INFRASTRUCTURE,
        "AWSClusterRoleIdentity",
        &bed.namespace,
        spec,
    );
    let role = bed.plane.apply(&role).await?;
    let object = bed
        .apply(network("web", json!({"identityRef": refer(&role)})))
        .await?;
    bed.ready(&object).await?;
    bed.plane.delete(&role).await?;
    // A whole life gives the other manager time to review its holds.
    let passing = other.apply(network("web", json!({}))).await?;
    other.ready(&passing).await?;
    other.delete(&passing).await?;
    bed.plane.get(&role).await?;

    bed.delete(&object).await?;
    bed.plane.wait_gone(&role).await
}
