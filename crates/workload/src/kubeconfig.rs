//! A kubeconfig is a tenant's input, so it may neither run a program nor read a file of ours.

use std::net::IpAddr;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use kube::{
    Client, Config,
    config::{Kubeconfig, KubeconfigError},
};

/// As much as a Secret can hold.
const SIZE_LIMIT: usize = 1 << 20;

/// The error says what is wrong and quotes nothing, since the text holds keys.
pub fn client(kubeconfig: &[u8], proxies: &Matcher) -> Result<Client, String> {
    Client::try_from(config(kubeconfig, proxies)?).map_err(|error| {
        match error {
            kube::Error::ProxyProtocolDisabled { .. }
            | kube::Error::ProxyProtocolUnsupported { .. } => {
                "its proxy must be an http or https URL"
            }
            _ => "its certificates, key or token cannot be used",
        }
        .to_owned()
    })
}

fn config(bytes: &[u8], proxies: &Matcher) -> Result<Config, String> {
    if bytes.len() > SIZE_LIMIT {
        return Err("it is larger than 1 MiB".into());
    }
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
    let mut file = Kubeconfig::from_yaml(text.trim_start_matches('\u{feff}'))
        .map_err(|_| "it is not YAML or JSON in the form of a kubeconfig")?;
    if let Some(field) = outside_reference(&mut file) {
        return Err(format!(
            "it sets {field}, which is not allowed; embed the certificates, key or token"
        ));
    }
    if let ([only], None | Some("")) = (file.contexts.as_slice(), file.current_context.as_deref()) {
        file.current_context = Some(only.name.clone());
    }
    let own_proxy = has_own_proxy(&file);
    let mut config = Config::try_from(file).map_err(|error| match error {
        KubeconfigError::CurrentContextNotSet | KubeconfigError::LoadContext(_) => {
            "its current-context names none of its contexts"
        }
        KubeconfigError::LoadClusterOfContext(_) => "its context names none of its clusters",
        KubeconfigError::MissingClusterUrl | KubeconfigError::ParseClusterUrl(_) => {
            "its server is not a URL"
        }
        KubeconfigError::ParseProxyUrl(_) => "its proxy-url, or else HTTPS_PROXY, is not a URL",
        _ => "its certificate-authority-data is not base64-encoded PEM",
    })?;
    let server = &config.cluster_url;
    if server.scheme_str() != Some("https") || server.query().is_some() {
        return Err("its server must be an https URL with no query".into());
    }
    if !own_proxy {
        // kube has taken HTTPS_PROXY without regard to NO_PROXY.
        config.proxy_url = proxy_for(server, proxies)?;
    }
    config.default_retry = false;
    Ok(config)
}

fn outside_reference(file: &mut Kubeconfig) -> Option<&'static str> {
    // Generators write an empty string for "none".
    let set = |path: &mut Option<String>| path.take().is_some_and(|path| !path.is_empty());
    let mut clusters = file
        .clusters
        .iter_mut()
        .filter_map(|named| named.cluster.as_mut());
    if clusters.any(|cluster| set(&mut cluster.certificate_authority)) {
        return Some("certificate-authority");
    }
    file.auth_infos
        .iter_mut()
        .filter_map(|named| named.auth_info.as_mut())
        .find_map(|user| {
            let fields = [
                ("exec", user.exec.is_some()),
                ("auth-provider", user.auth_provider.is_some()),
                ("tokenFile", set(&mut user.token_file)),
                ("client-certificate", set(&mut user.client_certificate)),
                ("client-key", set(&mut user.client_key)),
            ];
            fields
                .into_iter()
                .find_map(|(field, set)| set.then_some(field))
        })
}

fn has_own_proxy(file: &Kubeconfig) -> bool {
    let proxy = || {
        let current = file.current_context.as_ref()?;
        let context = file
            .contexts
            .iter()
            .find(|named| named.name == *current)?
            .context
            .as_ref()?;
        let cluster = file
            .clusters
            .iter()
            .find(|named| named.name == context.cluster)?;
        cluster.cluster.as_ref()?.proxy_url.as_deref()
    };
    proxy().is_some_and(|url| !url.is_empty())
}

fn proxy_for(server: &Uri, proxies: &Matcher) -> Result<Option<Uri>, &'static str> {
    // As in Go, loopback is never reached through a proxy.
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let local = host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let Some(proxy) = proxies.intercept(server).filter(|_| !local) else {
        return Ok(None);
    };
    let Some(header) = proxy.basic_auth() else {
        return Ok(Some(proxy.uri().clone()));
    };
    // kube takes the login from the URL as it stands, without undoing escapes.
    let with_login = || {
        let login = BASE64_STANDARD
            .decode(header.to_str().ok()?.strip_prefix("Basic ")?)
            .ok()?;
        let login = String::from_utf8(login)
            .ok()
            .filter(|login| !login.contains(['@', '/', '?', '#']))?;
        format!(
            "{}://{login}@{}",
            proxy.uri().scheme()?,
            proxy.uri().authority()?
        )
        .parse()
        .ok()
    };
    with_login().map(Some).ok_or(
        "the login in HTTPS_PROXY has characters that a URL must escape, which is not supported",
    )
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::{Value, json};

    use super::*;

    pub fn sample() -> Value {
        let made = rcgen::generate_simple_self_signed(["demo.test".to_owned()]).unwrap();
        let certificate = BASE64_STANDARD.encode(made.cert.pem());
        json!({
            "current-context": "admin@demo",
            "contexts": [{"name": "admin@demo", "context": {"cluster": "demo", "user": "admin"}}],
            "clusters": [{"name": "demo", "cluster": {
                "server": "https://127.0.0.1:6443", "certificate-authority-data": certificate}}],
            "users": [{"name": "admin", "user": {
                "client-certificate-data": certificate,
                "client-key-data": BASE64_STANDARD.encode(made.signing_key.serialize_pem())}}],
        })
    }

    fn load(file: &Value) -> Result<Client, String> {
        client(file.to_string().as_bytes(), &Matcher::builder().build())
    }

    #[tokio::test]
    async fn programs_and_files_are_refused_by_name() {
        load(&sample()).unwrap();
        for (field, value) in [
            ("exec", json!({"command": "no-such-plugin"})),
            ("auth-provider", json!({"name": "oidc"})),
            ("tokenFile", json!("no-such-file")),
            ("client-certificate", json!("no-such-file")),
            ("client-key", json!("no-such-file")),
        ] {
            let mut file = sample();
            file["users"][0]["user"][field] = value;
            assert!(
                load(&file)
                    .err()
                    .unwrap()
                    .starts_with(&format!("it sets {field},"))
            );
        }
        let mut file = sample();
        file["clusters"][0]["cluster"]["certificate-authority"] = json!("no-such-file");
        assert!(
            load(&file)
                .err()
                .unwrap()
                .starts_with("it sets certificate-authority,")
        );
        file["clusters"][0]["cluster"]["certificate-authority"] = json!("");
        load(&file).unwrap();
    }

    #[tokio::test]
    async fn a_fault_names_the_field_and_quotes_nothing() {
        for (pointer, value, named) in [
            (
                "/clusters/0/cluster/server",
                "http://127.0.0.1/hunter2",
                "https URL",
            ),
            (
                "/clusters/0/cluster/server",
                "https://127.0.0.1/?hunter2",
                "no query",
            ),
            (
                "/clusters/0/cluster/certificate-authority-data",
                "hunter2!",
                "certificate-authority-data",
            ),
            ("/users/0/user/client-key-data", "hunter2!", "key"),
            (
                "/contexts/0/context/cluster",
                "hunter2",
                "none of its clusters",
            ),
            ("/current-context", "hunter2", "current-context"),
            ("/users", "hunter2", "not YAML"),
        ] {
            let mut file = sample();
            *file.pointer_mut(pointer).unwrap() = json!(value);
            let why = load(&file).err().unwrap();
            assert!(
                why.contains(named) && !why.contains("hunter2"),
                "{pointer}: {why}"
            );
        }
    }

    #[test]
    fn text_is_taken_as_people_save_it() {
        let text = "\u{feff}clusters:\r\n- name: a\r\n  cluster:\r\n    server: https://127.0.0.1:1\r\n\
                    contexts:\r\n- name: only\r\n  context:\r\n    cluster: a\r\n\r\n";
        let config = config(text.as_bytes(), &Matcher::builder().build()).unwrap();
        assert_eq!(config.cluster_url, "https://127.0.0.1:1/");
    }

    #[test]
    fn size_and_aliases_are_bounded() {
        let proxies = Matcher::builder().build();
        assert!(
            config(&vec![b' '; SIZE_LIMIT + 1], &proxies)
                .unwrap_err()
                .contains("1 MiB")
        );
        let mut text = "a0: &a0 [x, x]\n".to_owned();
        for level in 1..40 {
            text += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        assert!(
            config(text.as_bytes(), &proxies)
                .unwrap_err()
                .contains("not YAML")
        );
    }

    #[test]
    fn the_proxy_follows_the_environment_unless_the_file_names_one() {
        let proxies = Matcher::builder()
            .https("http://me:p%21@proxy.test:3128")
            .no(".direct.test,192.0.2.0/24")
            .build();
        let proxy = |server: &str, own: &str| {
            let mut file = sample();
            file["clusters"][0]["cluster"]["server"] = json!(server);
            file["clusters"][0]["cluster"]["proxy-url"] = json!(own);
            let config = config(file.to_string().as_bytes(), &proxies).unwrap();
            config.proxy_url.map(|url| url.to_string())
        };
        assert_eq!(
            proxy("https://demo.test", "").unwrap(),
            "http://me:p!@proxy.test:3128/"
        );
        for direct in [
            "https://a.direct.test",
            "https://192.0.2.7:6443",
            "https://[::1]:6443",
        ] {
            assert_eq!(proxy(direct, ""), None, "{direct}");
        }
        assert_eq!(
            proxy("https://a.direct.test", "http://own.test").unwrap(),
            "http://own.test/"
        );
    }
}
