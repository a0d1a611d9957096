//! Finds the management cluster, in controller-runtime's order.

use std::net::IpAddr;

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use crate::Config;
use crate::exit::{Error, with_causes};
use crate::flags::common;

pub(super) async fn cluster(config: &Config) -> Result<kube::Config, Error> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let file = match config.optional(common::KUBECONFIG) {
        Some(path) => Kubeconfig::read_from(path),
        None if !is_set("KUBECONFIG") && is_set("KUBERNETES_SERVICE_HOST") => {
            let mut settings = kube::Config::incluster().map_err(|error| {
                let cause = with_causes(&error);
                Error::Invalid(format!(
                    "the pod's service account cannot be used; mount its token, or give \
                     --kubeconfig: {cause}"
                ))
            })?;
            settings.proxy_url = proxy_from_environment(&settings.cluster_url);
            return Ok(settings);
        }
        None => Kubeconfig::read(),
    };
    let file = file.map_err(unusable)?;
    let options = KubeConfigOptions {
        context: config.optional(common::CONTEXT).map(Into::into),
        ..KubeConfigOptions::default()
    };
    let has_own_proxy = has_proxy(&file, options.context.as_ref());
    let mut settings = kube::Config::from_custom_kubeconfig(file, &options)
        .await
        .map_err(unusable)?;
    if !has_own_proxy {
        settings.proxy_url = proxy_from_environment(&settings.cluster_url);
    }
    Ok(settings)
}

fn unusable(error: KubeconfigError) -> Error {
    let cause = match error {
        // The parser quotes the lines around a fault, and they can hold a key.
        KubeconfigError::Parse(_) => "it is not a well-formed kubeconfig".into(),
        error => with_causes(&error),
    };
    Error::Invalid(format!(
        "no usable kubeconfig; name one with --kubeconfig or KUBECONFIG: {cause}"
    ))
}

fn has_proxy(file: &Kubeconfig, context: Option<&String>) -> bool {
    let find = || {
        let name = context.or(file.current_context.as_ref())?;
        let context = file.contexts.iter().find(|it| it.name == *name)?;
        let name = &context.context.as_ref()?.cluster;
        let cluster = file.clusters.iter().find(|it| it.name == *name)?;
        cluster.cluster.as_ref()?.proxy_url.as_ref()
    };
    find().is_some_and(|url| !url.is_empty())
}

fn proxy_from_environment(server: &Uri) -> Option<Uri> {
    let variable = |name: &str| {
        let values = [name.into(), name.to_lowercase()].map(|name| std::env::var(name).ok());
        values.into_iter().flatten().find(|value| !value.is_empty())
    };
    let exempt = variable("NO_PROXY").unwrap_or_default();
    proxy(server, variable("HTTPS_PROXY")?.trim(), &exempt)
}

/// Go's rules: `NO_PROXY` and loopback are exempt, and a proxy without a scheme is HTTP.
fn proxy(server: &Uri, proxy: &str, exempt: &str) -> Option<Uri> {
    let host = server.host()?.trim_matches(['[', ']']);
    if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
        return None;
    }
    let matcher = Matcher::builder().https(proxy).no(exempt).build();
    matcher.intercept(server)?;
    match proxy.contains("://") {
        true => proxy.parse().ok(),
        false => format!("http://{proxy}").parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_is_skipped_where_go_skips_it() {
        let via = |server: &str| {
            let found = proxy(&server.parse().unwrap(), "gw:3128", "10.96.0.0/12,.corp");
            found.map(|url| url.to_string())
        };
        assert_eq!(via("https://api.example:6443").unwrap(), "http://gw:3128/");
        for direct in ["10.96.0.1", "api.corp", "127.0.0.1", "[::1]", "localhost"] {
            assert_eq!(via(&format!("https://{direct}:443")), None, "{direct}");
        }
    }
}
