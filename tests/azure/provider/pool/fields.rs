//! Every field of AzureMachinePool and AzureMachinePoolMachine.

use capstan_testbed::fields::Ledger;

use super::*;
use crate::machine::variants::{Made, Variant};

#[tokio::test]
async fn every_field_of_azuremachinepool() -> Result<()> {
    let ranch = Ranch::new("pool-fields").await?;
    let mut ledger = Ledger::new(Site::shared().await?.provider.crds(), KIND)?;
    let mut objects = Vec::new();
    for variant in Variant::ALL {
        let own = match variant {
            Variant::Rich => json!({
                "location": "West Europe",
                "orchestrationMode": "Flexible",
                "platformFaultDomainCount": 2,
                "zoneBalance": true,
                "template": {"terminateNotificationTimeout": 11},
            }),
            _ => json!({}),
        };
        let spec = with(
            json!({"template": variant.hardware()}),
            variant.identities(&ranch),
        );
        let object = pool(variant.names("").0, with(spec, own));
        ranch
            .add(
                object.clone(),
                0,
                json!({"spec": {"failureDomains": ["1", "3"]}}),
            )
            .await?;
        objects.push(object);
    }
    for (variant, object) in Variant::ALL.into_iter().zip(&objects) {
        let (name, set) = variant.names("win-x7k2p");
        ranch.settled(name, 0).await?;
        let body = ranch.sent(SETS, set);
        let profile = body["properties"]["virtualMachineProfile"].clone();
        let interfaces = items(&profile, "/networkProfile/networkInterfaceConfigurations").to_vec();
        let extensions = items(&profile, "/extensionProfile/extensions").to_vec();
        let made = Made {
            body,
            profile,
            interfaces,
            extensions,
        };
        let mut evidence = ledger.of(object);
        variant.show(&mut evidence, "template.", &ranch, &made);
        evidence.equals("template.vmSize", &made.body["sku"]["name"]);
        assert_eq!(made.body["zones"], json!(["1", "3"]));
        if variant == Variant::Rich {
            let notice = &made.profile["scheduledEventsProfile"]["terminateNotificationProfile"];
            for field in [
                "orchestrationMode",
                "platformFaultDomainCount",
                "zoneBalance",
            ] {
                evidence.equals(field, &made.body["properties"][field]);
            }
            evidence
                .shown("location", made.body["location"] == LOCATION)
                .shown(
                    "template.terminateNotificationTimeout",
                    notice["notBeforeTimeout"] == "PT11M",
                );
        }
    }

    // With the default strategy, one instance would be added, and later the oldest removed.
    let limits = json!({"maxSurge": 2, "maxUnavailable": "34%", "deletePolicy": "Newest"});
    let strategy = json!({"strategy": {"type": "RollingUpdate", "rollingUpdate": limits}});
    ranch.add(pool("web", strategy), 3, json!({})).await?;
    ranch.settled("web", 3).await?;
    ranch.subscription.hold_nodes(true);
    ranch.core.hold_drains(true);
    ranch
        .patch(
            KIND,
            "web",
            json!({"spec": {"template": {"vmSize": "Standard_D4s_v3"}}}),
        )
        .await?;
    let rolling = ranch
        .wait(KIND, "web", "surged", |it| provider_ids(it).len() == 5)
        .await?;
    let mut leaving = ranch.list("Machine").await?;
    leaving.retain(|it| it["metadata"]["deletionTimestamp"].is_string());
    let id = format!("azure://{}", ranch.id(SETS, "web"));
    let ids: Vec<_> = (0..5)
        .map(|number| format!("{id}/virtualMachines/{number}"))
        .collect();
    ledger
        .of(&rolling)
        .shown("strategy.type", ranch.instances("web").len() > 3)
        .shown(
            "strategy.rollingUpdate.maxSurge",
            ranch.instances("web").len() == 5,
        )
        .shown("strategy.rollingUpdate.maxUnavailable", leaving.len() == 1)
        .shown(
            "strategy.rollingUpdate.deletePolicy",
            leaving.iter().all(|it| it["metadata"]["name"] == "web-2"),
        )
        .equals("providerID", id)
        .equals("providerIDList", ids);
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_azuremachinepoolmachine() -> Result<()> {
    let ranch = Ranch::new("member-fields").await?;
    let mut ledger = Ledger::new(Site::shared().await?.provider.crds(), MEMBER)?;
    ranch.add(pool("web", json!({})), 2, json!({})).await?;
    let ids = ranch.settled("web", 2).await?;
    let member = ranch.get(MEMBER, "web-1").await?;
    let instance = ranch.in_azure(&format!("{SETS}/virtualMachines"), "web_1");
    let before = ranch.subscription.mutations().len();
    ranch.delete("Machine", "web-1").await?;
    ranch.settled_without("web", 2, &ids[1..]).await?;
    ledger
        .of(&member)
        .equals("instanceID", &instance["instanceId"])
        .shown(
            "providerID",
            ranch.calls(before) == ["DELETE 1", "PATCH web"],
        );
    ledger.finish()
}
