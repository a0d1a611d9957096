//! Specs that together set every field which machines and pools share, and their effects.

use capstan_testbed::fields::Evidence;
use capstan_testbed::plane::items;

use super::*;

pub const ELSEWHERE: &str = "/subscriptions/5f0c1d2e-3a4b-4c5d-8e6f-7a8b9c0d1e2f/resourceGroups/shared/providers/Microsoft.Compute";
const ROLE: &str = "1d2e3f4a-5b6c-4d7e-8f90-a1b2c3d4e5f6";
const OLD_ROLE: &str = "9a8b7c6d-5e4f-4a3b-9c2d-1e0f9a8b7c6d";
const READER: &str = "acdd72a7-3385-48ef-bd42-f606fba81ae7";

/// Fields that exclude each other are spread over these.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Rich,
    Confidential,
    Windows,
    ById,
}

impl Variant {
    pub const ALL: [Self; 4] = [Self::Rich, Self::Confidential, Self::Windows, Self::ById];

    /// The object's name, and that of its VM or scale set.
    pub fn names(self, windows: &'static str) -> (&'static str, &'static str) {
        match self {
            Self::Rich => ("rich", "rich"),
            Self::Confidential => ("secret", "secret"),
            Self::Windows => ("a-long-windows-x7k2p", windows),
            Self::ById => ("by-id", "by-id"),
        }
    }

    pub fn hardware(self) -> Value {
        let key = |name: &str| json!({"id": format!("{ELSEWHERE}/diskEncryptionSets/{name}")});
        let guarded = |name| json!({"securityEncryptionType": "DiskWithVMGuestState", "diskEncryptionSet": key(name)});
        let uefi = json!({"secureBootEnabled": true, "vTpmEnabled": true});
        let gallery = json!({"subscriptionID": "5f0c1d2e-3a4b-4c5d-8e6f-7a8b9c0d1e2f", "resourceGroup": "images", "gallery": "golden", "name": "node", "version": "4.5.6"});
        let plan = json!({"publisher": "seller", "offer": "product", "sku": "edition"});
        match self {
            Self::Rich => json!({
                "vmSize": "Standard_D4s_v3",
                "image": {"marketplace": with(plan, json!({"version": "1.2.3", "thirdPartyImage": true}))},
                "osDisk": {"diskSizeGB": 77, "cachingType": "ReadOnly", "managedDisk": {"storageAccountType": "StandardSSD_LRS", "diskEncryptionSet": key("os")}},
                "dataDisks": [{"nameSuffix": "logs", "diskSizeGB": 88, "lun": 9, "cachingType": "ReadOnly", "managedDisk": {"storageAccountType": "Standard_LRS", "diskEncryptionSet": key("data")}}],
                "additionalCapabilities": {"ultraSSDEnabled": true},
                "diagnostics": {"boot": {"storageAccountType": "UserManaged", "userManaged": {"storageAccountURI": "https://logs.example/"}}},
                "spotVMOptions": {"maxPrice": "0.25", "evictionPolicy": "Delete"},
                "securityProfile": {"encryptionAtHost": true, "securityType": "TrustedLaunch", "uefiSettings": uefi},
                "networkInterfaces": [
                    {"subnetName": "demo-node-subnet", "privateIPConfigs": 3, "acceleratedNetworking": false},
                    {"subnetName": "demo-controlplane-subnet", "privateIPConfigs": 2, "acceleratedNetworking": true},
                ],
                "vmExtensions": [{"name": "CustomScript", "publisher": "maker", "version": "2.1", "settings": {"open": "seen"}, "protectedSettings": {"closed": "unseen"}}],
                "disableVMBootstrapExtension": false,
            }),
            Self::Confidential => json!({
                "vmSize": "Standard_DC2as_v5",
                "image": {"computeGallery": with(gallery, json!({"plan": plan}))},
                "osDisk": {"managedDisk": {"storageAccountType": "Premium_LRS", "securityProfile": guarded("state")}},
                "dataDisks": [{"nameSuffix": "vault", "diskSizeGB": 8, "managedDisk": {"storageAccountType": "Premium_LRS", "securityProfile": guarded("vault")}}],
                "securityProfile": {"securityType": "ConfidentialVM", "uefiSettings": uefi},
            }),
            Self::Windows => json!({
                "image": {"sharedGallery": with(gallery, plan)},
                "osDisk": {"osType": "Windows", "cachingType": "ReadOnly", "diffDiskSettings": {"option": "Local", "placement": "ResourceDisk"}},
                "subnetName": "demo-controlplane-subnet",
                "acceleratedNetworking": false,
            }),
            Self::ById => json!({"image": {"id": format!("{ELSEWHERE}/images/baked")}}),
        }
    }

    pub fn identities(self, farm: &Farm) -> Value {
        let definition = format!(
            "/subscriptions/{}/providers/Microsoft.Authorization/roleDefinitions/{READER}",
            farm.subscription.id()
        );
        let role = json!({"name": ROLE, "scope": farm.subscription.group_id(CLUSTER), "definitionID": definition});
        match self {
            Self::Rich => {
                json!({"identity": "SystemAssigned", "systemAssignedIdentityRole": role, "additionalTags": {"colour": "teal"}})
            }
            Self::Confidential => {
                let id = farm.id("Microsoft.ManagedIdentity/userAssignedIdentities", "nodes");
                farm.subscription
                    .put(&id, json!({"location": LOCATION}))
                    .unwrap();
                json!({"identity": "UserAssigned", "userAssignedIdentities": [{"providerID": id}]})
            }
            Self::Windows => json!({"identity": "SystemAssigned", "roleAssignmentName": OLD_ROLE}),
            Self::ById => json!({}),
        }
    }

    /// `at` begins each hardware field's path.
    pub fn show(self, evidence: &mut Evidence<'_>, at: &str, farm: &Farm, made: &Made) {
        let Made {
            body,
            profile,
            interfaces,
            extensions,
        } = made;
        let mut equals = |path: &str, observed: &Value| {
            let observed = if path.contains("[]") && !observed.is_array() {
                json!([observed])
            } else {
                observed.clone()
            };
            evidence.equals(&format!("{at}{path}"), observed);
        };
        let (storage, plan) = (&profile["storageProfile"], &body["plan"]);
        let (os, data, image) = (
            &storage["osDisk"],
            &storage["dataDisks"][0],
            &storage["imageReference"],
        );
        let segments: Vec<_> = text(image, "/id").split('/').collect();
        let in_gallery = [
            ("subscriptionID", 2),
            ("resourceGroup", 4),
            ("gallery", 8),
            ("name", 10),
            ("version", 12),
        ];
        let in_gallery = in_gallery.map(|(field, index)| (field, json!(segments.get(index))));
        let in_plan = [
            ("publisher", "publisher"),
            ("offer", "product"),
            ("sku", "name"),
        ];
        let mut same = |prefix: &str, fields: &str, sent: &Value| {
            for field in fields.split_whitespace() {
                let observed = sent.pointer(&format!("/{}", field.replace('.', "/")));
                equals(
                    &format!("{prefix}.{field}"),
                    observed.unwrap_or(&Value::Null),
                );
            }
        };
        let disk = "diskSizeGB managedDisk.storageAccountType managedDisk.diskEncryptionSet.id";
        let guarded = "managedDisk.securityProfile.securityEncryptionType managedDisk.securityProfile.diskEncryptionSet.id";
        let each = |of: fn(&Value) -> Value| {
            interfaces
                .iter()
                .map(|it| of(&it["properties"]))
                .collect::<Value>()
        };
        let subnets = each(|it| {
            json!(
                text(it, "/ipConfigurations/0/properties/subnet/id")
                    .rsplit('/')
                    .next()
            )
        });
        let accelerated = each(|it| it["enableAcceleratedNetworking"].clone());
        match self {
            Self::Rich => {
                same("image.marketplace", "publisher offer sku version", image);
                same("osDisk", disk, os);
                same("dataDisks[]", &format!("{disk} lun"), data);
                same("spotVMOptions", "evictionPolicy", profile);
                same(
                    "securityProfile",
                    "encryptionAtHost securityType uefiSettings",
                    &profile["securityProfile"],
                );
                same(
                    "additionalCapabilities",
                    "ultraSSDEnabled",
                    &body["properties"]["additionalCapabilities"],
                );
                let extension = &extensions[0]["properties"];
                same(
                    "vmExtensions[]",
                    "publisher settings protectedSettings",
                    extension,
                );
                equals("vmExtensions[].name", &extension["type"]);
                equals("vmExtensions[].version", &extension["typeHandlerVersion"]);
                equals("osDisk.cachingType", &os["caching"]);
                equals("dataDisks[].cachingType", &data["caching"]);
                equals(
                    "dataDisks[].nameSuffix",
                    &json!(text(data, "/name").strip_prefix("rich_")),
                );
                equals(
                    "image.marketplace.thirdPartyImage",
                    &json!(plan["name"] == "edition"),
                );
                equals(
                    "spotVMOptions.maxPrice",
                    &json!(profile["billingProfile"]["maxPrice"].to_string()),
                );
                equals("networkInterfaces[].subnetName", &subnets);
                equals("networkInterfaces[].acceleratedNetworking", &accelerated);
                equals(
                    "networkInterfaces[].privateIPConfigs",
                    &each(|it| items(it, "/ipConfigurations").len().into()),
                );
                let boot = &profile["diagnosticsProfile"]["bootDiagnostics"];
                equals(
                    "diagnostics.boot.userManaged.storageAccountURI",
                    &boot["storageUri"],
                );
                let key = decoded(&json!(SSH_KEY));
                let has_key = profile["osProfile"]["linuxConfiguration"]["ssh"]["publicKeys"][0]["keyData"]
                    == key;
                let is_checked = extensions
                    .get(1)
                    .is_some_and(|it| it["properties"]["type"] == "CAPZ.Linux.Bootstrapping");
                let role = farm.in_azure(ROLES, ROLE);
                evidence
                    .shown(
                        &format!("{at}diagnostics.boot.storageAccountType"),
                        boot["enabled"] == true && boot["storageUri"].is_string(),
                    )
                    .shown(&format!("{at}sshPublicKey"), has_key)
                    .shown(&format!("{at}disableVMBootstrapExtension"), is_checked)
                    .shown("additionalTags", body["tags"]["colour"] == "teal")
                    .equals("identity", &body["identity"]["type"])
                    .equals("systemAssignedIdentityRole.name", &role["name"])
                    .equals(
                        "systemAssignedIdentityRole.scope",
                        &role["properties"]["scope"],
                    )
                    .equals(
                        "systemAssignedIdentityRole.definitionID",
                        &role["properties"]["roleDefinitionId"],
                    );
            }
            Self::Confidential => {
                same("osDisk", guarded, os);
                same("dataDisks[]", guarded, data);
                for (field, observed) in &in_gallery {
                    equals(&format!("image.computeGallery.{field}"), observed);
                }
                for (field, sent) in in_plan {
                    equals(&format!("image.computeGallery.plan.{field}"), &plan[sent]);
                }
                let identities = body["identity"]["userAssignedIdentities"].as_object();
                let identities: Vec<_> = identities.into_iter().flat_map(|it| it.keys()).collect();
                evidence.equals("userAssignedIdentities[].providerID", identities);
            }
            Self::Windows => {
                same("osDisk", "osType diffDiskSettings", os);
                for (field, observed) in &in_gallery {
                    equals(&format!("image.sharedGallery.{field}"), observed);
                }
                for (field, sent) in in_plan {
                    equals(&format!("image.sharedGallery.{field}"), &plan[sent]);
                }
                equals("subnetName", &subnets[0]);
                equals("acceleratedNetworking", &accelerated[0]);
                evidence.equals(
                    "roleAssignmentName",
                    &farm.in_azure(ROLES, OLD_ROLE)["name"],
                );
            }
            Self::ById => same("image", "id", image),
        }
    }
}

/// The requests that made a VM or a scale set.
pub struct Made {
    pub body: Value,
    pub profile: Value,
    pub interfaces: Vec<Value>,
    pub extensions: Vec<Value>,
}
