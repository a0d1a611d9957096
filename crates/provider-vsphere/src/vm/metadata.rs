//! The cloud-init metadata: the host name, and the network in netplan's format.
//!
//! The Go provider reconfigures a VM whose metadata is not its own text to the byte, so the layout
//! here is the same, for the sake of a hand-back.

use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_vcenter::Vm;
use capstan_vsphere_api::{DhcpOverrides, Network, NetworkDevice, Route};
use serde_json::Value;

const KEY: &str = "guestinfo.metadata";

pub fn keys(text: &str) -> [(String, String); 2] {
    [
        (KEY.into(), BASE64_STANDARD.encode(text)),
        (format!("{KEY}.encoding"), "base64".into()),
    ]
}

fn stored(vm: &Vm) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(vm.extra_config.get(KEY)?).ok()?).ok()
}

pub fn is_current(vm: &Vm, wanted: &str) -> bool {
    stored(vm).is_some_and(|text| is_equivalent(&text, wanted))
}

fn is_equivalent(one: &str, other: &str) -> bool {
    one == other || meaning(one).is_some_and(|one| Some(one) == meaning(other))
}

/// Leaves out what releases of the Go provider have written differently for one spec.
fn meaning(text: &str) -> Option<Value> {
    let mut metadata: Value = serde_saphyr::from_str(text).ok()?;
    metadata.as_object_mut()?.remove("wait-on-network");
    let devices = metadata
        .pointer_mut("/network/ethernets")
        .and_then(Value::as_object_mut);
    for device in devices.into_iter().flat_map(|devices| devices.values_mut()) {
        let device = device.as_object_mut()?;
        device.retain(|key, value| key != "accept-ra" && *value != false);
    }
    Some(metadata)
}

/// `macs` has one entry for each of the VM's cards, in the order of the network's devices.
pub fn render(host: &str, network: &Network, macs: &[&str]) -> String {
    let any = |flag: fn(&NetworkDevice) -> Option<bool>| {
        network.devices.iter().any(|it| flag(it) == Some(true))
    };
    let mut yaml = Yaml("\n".into());
    yaml.pair(0, "instance-id", quoted(host));
    yaml.pair(0, "local-hostname", quoted(host));
    yaml.line(0, "wait-on-network:");
    yaml.pair(1, "ipv4", any(|device| device.configuration.dhcp4));
    yaml.pair(1, "ipv6", any(|device| device.configuration.dhcp6));
    yaml.line(0, "network:");
    yaml.pair(1, "version", 2);
    yaml.line(1, "ethernets:");
    let unconfigured = NetworkDevice::default();
    for (index, mac) in macs.iter().enumerate() {
        yaml.line(2, format!("id{index}:"));
        yaml.device(
            index,
            mac,
            network.devices.get(index).unwrap_or(&unconfigured),
        );
    }
    yaml.routes(1, &network.routes);
    yaml.0
}

/// A double-quoted scalar in plain ASCII, which no text can break out of.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

struct Yaml(String);

impl Yaml {
    fn line(&mut self, depth: usize, text: impl Display) {
        self.0 += &format!("{}{text}\n", "  ".repeat(depth));
    }

    fn pair(&mut self, depth: usize, key: &str, value: impl Display) {
        self.line(depth, format!("{key}: {value}"));
    }

    fn optional(&mut self, depth: usize, key: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.pair(depth, key, value);
        }
    }

    fn list(&mut self, depth: usize, key: &str, items: &[String]) {
        if !items.is_empty() {
            self.line(depth, format!("{key}:"));
        }
        for item in items {
            self.line(depth, format!("- {}", quoted(item)));
        }
    }

    fn device(&mut self, index: usize, mac: &str, device: &NetworkDevice) {
        let settings = &device.configuration;
        let if_set = |text: &str| (!text.is_empty()).then(|| quoted(text));
        self.line(3, "match:");
        self.pair(4, "macaddress", quoted(mac));
        let name = if_set(&device.device_name);
        self.pair(
            3,
            "set-name",
            name.unwrap_or_else(|| quoted(&format!("eth{index}"))),
        );
        self.pair(3, "wakeonlan", true);
        self.pair(3, "dhcp4", settings.dhcp4 == Some(true));
        self.pair(3, "dhcp6", settings.dhcp6 == Some(true));
        self.pair(3, "accept-ra", settings.dhcp6 == Some(true));
        self.overrides("dhcp4-overrides:", settings.dhcp4_overrides.as_ref());
        self.overrides("dhcp6-overrides:", settings.dhcp6_overrides.as_ref());
        self.list(3, "addresses", &device.ip_addrs);
        self.optional(3, "gateway4", if_set(&device.gateway4));
        self.optional(3, "gateway6", if_set(&device.gateway6));
        self.optional(3, "mtu", device.mtu.filter(|mtu| *mtu != 0));
        self.routes(3, &device.routes);
        if !settings.nameservers.is_empty() || !settings.search_domains.is_empty() {
            self.line(3, "nameservers:");
            self.list(4, "addresses", &settings.nameservers);
            self.list(4, "search", &settings.search_domains);
        }
    }

    fn overrides(&mut self, heading: &str, overrides: Option<&DhcpOverrides>) {
        let Some(overrides) = overrides else { return };
        let keyword = |text: &str| match text {
            "true" | "false" | "route" => text.to_owned(),
            _ => quoted(text),
        };
        self.line(3, heading);
        self.optional(4, "hostname", overrides.hostname.as_deref().map(quoted));
        self.optional(4, "route-metric", overrides.route_metric);
        self.optional(4, "send-hostname", overrides.send_hostname);
        self.optional(4, "use-dns", overrides.use_dns);
        self.optional(
            4,
            "use-domains",
            overrides.use_domains.as_deref().map(keyword),
        );
        self.optional(4, "use-hostname", overrides.use_hostname);
        self.optional(4, "use-mtu", overrides.use_mtu);
        self.optional(4, "use-ntp", overrides.use_ntp);
        self.optional(4, "use-routes", overrides.use_routes.as_deref().map(quoted));
    }

    fn routes(&mut self, depth: usize, routes: &[Route]) {
        if !routes.is_empty() {
            self.line(depth, "routes:");
        }
        for route in routes {
            self.pair(depth, "- to", quoted(&route.to));
            self.pair(depth + 1, "via", quoted(&route.via));
            self.pair(depth + 1, "metric", route.metric);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn users_text_stays_text() {
        let alphabet: Vec<char> = "a \"'\\\n\r\t:#-{}[]&*!|>%@`é\u{85}\u{2028}\u{7f}\0😀"
            .chars()
            .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let text: String = (0..8)
                .map(|_| alphabet[random.usize(..alphabet.len())])
                .collect();
            let network = from_value(json!({"devices": [{
                "deviceName": text, "searchDomains": [text],
                "dhcp4Overrides": {"hostname": text, "useDomains": text},
            }]}));
            let parsed: Value =
                serde_saphyr::from_str(&render("a", &network.unwrap(), &["m"])).unwrap();
            let device = &parsed["network"]["ethernets"]["id0"];
            for field in [
                "/set-name",
                "/nameservers/search/0",
                "/dhcp4-overrides/hostname",
                "/dhcp4-overrides/use-domains",
            ] {
                assert_eq!(device.pointer(field), Some(&json!(text)));
            }
        }
    }

    #[test]
    fn only_a_difference_in_meaning_counts() {
        let network =
            from_value(json!({"devices": [{"dhcp4": true, "dhcp4Overrides": {"useDNS": false}}]}));
        let ours = render("a", &network.unwrap(), &["m"]);
        let older = ours
            .replace("      accept-ra: false\n", "")
            .replace("      dhcp6: false\n", "");
        assert!(older != ours && is_equivalent(&older, &ours));
        for (from, to) in [
            ("dhcp4: true", "dhcp4: false"),
            ("use-dns: false", "use-dns: true"),
            ("\"m\"", "\"n\""),
            ("network:\n  v", "["),
        ] {
            assert!(!is_equivalent(&ours.replace(from, to), &ours), "{to}");
        }
    }
}
