//! The flags that every manager has.

use super::flag::{Flag, Shape};

pub const KUBECONFIG: Flag = Flag::text(
    "kubeconfig",
    "",
    "Otherwise KUBECONFIG, then the pod's service account, then ~/.kube/config.",
);
pub const CONTEXT: Flag = Flag::text("context", "", "The kubeconfig's context to use.");
pub const NAMESPACE: Flag = Flag::text("namespace", "", "Work only in this namespace.");
pub const WATCH_FILTER: Flag = Flag::text(
    "watch-filter",
    "",
    "Work only on objects whose label cluster.x-k8s.io/watch-filter has this value.",
);
pub const MANAGER_NAMESPACE: Flag = Flag::text(
    "manager-namespace",
    "",
    "Where the manager runs. Otherwise POD_NAMESPACE, then the service account's namespace.",
);
pub const FEATURE_GATES: Flag = Flag::list("feature-gates", "");
pub const SYNC_PERIOD: Flag = Flag::duration(
    "sync-period",
    "10m",
    "How often an object at rest is compared with the cloud; 0 for never.",
);
pub const SKIP_MIGRATION: Flag = Flag::list(
    "skip-crd-migration-phases",
    "Any of StorageVersionMigration and CleanupManagedFields.",
);

pub const QPS: Flag = Flag::new(
    "kube-api-qps",
    Shape::Rate,
    "100",
    "Requests a second to the management cluster, for each kind; 0 for no limit.",
);
pub const BURST: Flag = Flag::number(
    "kube-api-burst",
    200,
    "Requests allowed at once above that.",
);
pub const WORKLOAD_QPS: Flag = Flag::new(
    "clustercache-client-qps",
    Shape::Rate,
    "20",
    "Requests a second to each workload cluster.",
);
pub const WORKLOAD_BURST: Flag = Flag::number(
    "clustercache-client-burst",
    30,
    "Requests allowed at once above that.",
);

pub const LEADER_ELECT: Flag =
    Flag::boolean("leader-elect", false, "Work only while holding the Lease.");
pub const LEASE_NAME: Flag = Flag::text(
    "leader-election-id",
    "",
    "The Lease's name. Each shard needs its own.",
);
pub const LEASE_NAMESPACE: Flag = Flag::text(
    "leader-election-namespace",
    "",
    "The Lease's namespace, if not the manager's.",
);
pub const LEASE_NAMESPACE_ALIAS: Flag = Flag::text(
    "leader-elect-namespace",
    "",
    "The same as --leader-election-namespace.",
);
pub const LEASE_DURATION: Flag = Flag::duration(
    "leader-elect-lease-duration",
    "15s",
    "How long a standby waits for a silent leader.",
);
pub const RENEW_DEADLINE: Flag = Flag::duration(
    "leader-elect-renew-deadline",
    "10s",
    "How long a leader works without renewing.",
);
pub const RETRY_PERIOD: Flag = Flag::duration(
    "leader-elect-retry-period",
    "2s",
    "The time between renewals.",
);
pub const POD_NAME: Flag = Flag::text(
    "pod-name",
    "",
    "Names this replica in the Lease. Otherwise POD_NAME, then the host's name.",
);

pub const WEBHOOK_HOST: Flag =
    Flag::text("webhook-host", "", "Serve webhooks on this address only.");
pub const WEBHOOK_PORT: Flag = Flag::new(
    "webhook-port",
    Shape::Port,
    "9443",
    "The webhooks' port; 0 for none.",
);
pub const CERT_DIR: Flag = Flag::text(
    "webhook-cert-dir",
    "/tmp/k8s-webhook-server/serving-certs/",
    "The folder with the webhooks' certificate and key.",
);
pub const CERT_NAME: Flag = Flag::text("webhook-cert-name", "tls.crt", "The certificate's file.");
pub const KEY_NAME: Flag = Flag::text("webhook-key-name", "tls.key", "The key's file.");
pub const ISSUE_CERT: Flag = Flag::boolean(
    "issue-webhook-cert",
    false,
    "Issue and rotate the webhooks' certificate, in place of cert-manager.",
);
pub const CERT_ROTATION: Flag = Flag::duration(
    "webhook-cert-rotation",
    "720h",
    "How long each certificate that the manager issues is served.",
);
pub const HEALTH_ADDRESS: Flag = Flag::new(
    "health-addr",
    Shape::Address,
    ":9440",
    "Serves /healthz and /readyz; 0 for none.",
);
pub const DIAGNOSTICS_ADDRESS: Flag = Flag::new(
    "diagnostics-address",
    Shape::Address,
    ":8443",
    "Serves /metrics; 0 for none.",
);
pub const INSECURE_DIAGNOSTICS: Flag = Flag::boolean(
    "insecure-diagnostics",
    false,
    "Serve /metrics over plain HTTP, to anyone.",
);
pub const TLS_MIN_VERSION: Flag = Flag::text("tls-min-version", "VersionTLS12", "Or VersionTLS13.");
pub const TLS_SUITES: Flag = Flag::list("tls-cipher-suites", "The TLS 1.2 suites, by Go's names.");

pub const VERBOSITY: Flag = Flag::number(
    "v",
    0,
    "From 4, log each wait and each API call. From 6, the libraries' warnings too.",
);
pub const LOG_FORMAT: Flag = Flag::new(
    "logging-format",
    Shape::Choice(&["text", "json"]),
    "text",
    "Or json.",
);

const NO_PROFILER: &str = "there is no Go profiler here";
const ONE_STREAM: &str = "every log line goes to standard error at once, in one format";

const fn log_switch(name: &'static str) -> Flag {
    Flag::boolean(name, false, "").unused(ONE_STREAM)
}

const fn log_setting(name: &'static str) -> Flag {
    Flag::text(name, "", "").unused(ONE_STREAM)
}

const UNUSED: &[Flag] = &[
    Flag::text("profiler-address", "", "").unused(NO_PROFILER),
    Flag::boolean("contention-profiling", false, "").unused(NO_PROFILER),
    Flag::number("clustercache-concurrency", 100, "")
        .unused("workload clusters are reached by the reconciles that need them"),
    Flag::boolean("enable-tracing", false, "")
        .unused("traces are sent when OTEL_EXPORTER_OTLP_ENDPOINT is set"),
    Flag::text("vmodule", "", "").unused("use --v"),
    Flag::duration("log-flush-frequency", "5s", "").unused(ONE_STREAM),
    log_switch("add-dir-header"),
    log_switch("alsologtostderr"),
    log_switch("legacy-stderr-threshold-behavior"),
    log_switch("log-json-split-stream"),
    log_switch("log-text-split-stream"),
    log_switch("logtostderr"),
    log_switch("one-output"),
    log_switch("skip-headers"),
    log_switch("skip-log-headers"),
    log_setting("alsologtostderrthreshold"),
    log_setting("log-backtrace-at"),
    log_setting("log-dir"),
    log_setting("log-file"),
    log_setting("log-file-max-size"),
    log_setting("log-json-info-buffer-size"),
    log_setting("log-text-info-buffer-size"),
    log_setting("stderrthreshold"),
];

pub const SECTIONS: &[(&str, &[Flag])] = &[
    (
        "Scope",
        &[
            KUBECONFIG,
            CONTEXT,
            NAMESPACE,
            WATCH_FILTER,
            MANAGER_NAMESPACE,
            FEATURE_GATES,
        ],
    ),
    (
        "Leader election",
        &[
            LEADER_ELECT,
            LEASE_NAME,
            LEASE_NAMESPACE,
            LEASE_NAMESPACE_ALIAS,
            LEASE_DURATION,
            RENEW_DEADLINE,
            RETRY_PERIOD,
            POD_NAME,
        ],
    ),
    (
        "Work",
        &[
            SYNC_PERIOD,
            QPS,
            BURST,
            WORKLOAD_QPS,
            WORKLOAD_BURST,
            SKIP_MIGRATION,
        ],
    ),
    (
        "Servers",
        &[
            WEBHOOK_HOST,
            WEBHOOK_PORT,
            CERT_DIR,
            CERT_NAME,
            KEY_NAME,
            ISSUE_CERT,
            CERT_ROTATION,
            HEALTH_ADDRESS,
            DIAGNOSTICS_ADDRESS,
            INSECURE_DIAGNOSTICS,
            TLS_MIN_VERSION,
            TLS_SUITES,
        ],
    ),
    ("Logs", &[VERBOSITY, LOG_FORMAT]),
    ("Unused", UNUSED),
];
