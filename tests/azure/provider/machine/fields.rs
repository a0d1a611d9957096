//! Every field of AzureMachine and its template.

use capstan_testbed::fields::Ledger;

use super::variants::{ELSEWHERE, Made, Variant};
use super::*;

#[tokio::test]
async fn every_field_of_azuremachine() -> Result<()> {
    let farm = Farm::new("vm-fields").await?;
    let mut ledger = Ledger::new(Site::shared().await?.provider.crds(), KIND)?;
    let mut objects = Vec::new();
    for variant in Variant::ALL {
        let own = match variant {
            Variant::Rich => json!({
                "allocatePublicIP": true,
                "enableIPForwarding": true,
                "dnsServers": ["10.9.8.7"],
                "failureDomain": "3",
            }),
            Variant::ById => json!({
                "disableExtensionOperations": true,
                "capacityReservationGroupID": format!("{ELSEWHERE}/capacityReservationGroups/kept"),
            }),
            _ => json!({}),
        };
        let spec = with(with(variant.hardware(), variant.identities(&farm)), own);
        objects.push(machine(variant.names("").0, spec));
    }
    for object in &objects {
        farm.add(object.clone(), &MachineSpec::default()).await?;
    }
    for (variant, object) in Variant::ALL.into_iter().zip(&objects) {
        let (name, vm) = variant.names("a-long-wi-x7k2p");
        let (stored, body) = (farm.ready(KIND, name).await?, farm.sent(VMS, vm));
        let profile = body["properties"].clone();
        let interfaces = names(&profile["networkProfile"]["networkInterfaces"]);
        let interfaces = interfaces
            .into_iter()
            .map(|name| farm.sent(INTERFACES, name))
            .collect();
        let extensions = ["CustomScript", "CAPZ.Linux.Bootstrapping"];
        let extensions = extensions
            .map(|name| farm.sent(VMS, &format!("{vm}/extensions/{name}")))
            .into();
        let made = Made {
            body,
            profile,
            interfaces,
            extensions,
        };
        let mut evidence = ledger.of(object);
        variant.show(&mut evidence, "", &farm, &made);
        evidence.equals("vmSize", &made.profile["hardwareProfile"]["vmSize"]);
        if variant == Variant::Rich {
            let first = &made.interfaces[0]["properties"];
            let address = text(first, "/ipConfigurations/0/properties/publicIPAddress/id");
            evidence
                .equals("failureDomain", &made.body["zones"][0])
                .equals("dnsServers", &first["dnsSettings"]["dnsServers"])
                .equals("enableIPForwarding", &first["enableIPForwarding"])
                .shown("allocatePublicIP", address.ends_with("/pip-rich"));
        } else if variant == Variant::ById {
            evidence
                .equals(
                    "capacityReservationGroupID",
                    &made.profile["capacityReservation"]["capacityReservationGroup"]["id"],
                )
                .shown(
                    "disableExtensionOperations",
                    made.profile["osProfile"]["allowExtensionOperations"] == false,
                );
        }
        ledger
            .of(&stored)
            .equals("providerID", format!("azure://{}", farm.id(VMS, vm)));
    }
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_azuremachinetemplate() -> Result<()> {
    Ledger::of_template(
        Site::shared().await?.provider.crds(),
        "AzureMachineTemplate",
        KIND,
    )?
    .finish()
}
