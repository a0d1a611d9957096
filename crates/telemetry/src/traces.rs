//! Span export over OTLP, configured by OpenTelemetry's environment variables.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider, SpanData, SpanExporter};

/// The longest that the last spans may hold up an exit.
const FLUSH_DEADLINE: Duration = Duration::from_millis(500);

pub(crate) struct Traces {
    provider: SdkTracerProvider,
    failing: Arc<AtomicBool>,
}

impl Traces {
    pub(crate) fn from_environment(program: &str) -> Result<Option<Self>, String> {
        if !wanted(variable)? {
            return Ok(None);
        }
        let otlp = opentelemetry_otlp::SpanExporter::builder()
            .with_http()
            .build()
            .map_err(|error| format!("check the OTEL_EXPORTER_OTLP variables: {error}"))?;
        let named = variable("OTEL_SERVICE_NAME").is_some()
            || variable("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|a| a.contains("service.name="));
        let mut resource = Resource::builder();
        if !named {
            resource = resource.with_service_name(program.to_owned());
        }
        let failing = Arc::new(AtomicBool::new(false));
        // The batch processor has its own thread and a bounded queue that drops when full.
        let provider = SdkTracerProvider::builder()
            .with_resource(resource.build())
            .with_batch_exporter(Reporting {
                otlp,
                failing: failing.clone(),
            })
            .build();
        Ok(Some(Self { provider, failing }))
    }

    pub(crate) fn tracer(&self) -> SdkTracer {
        self.provider.tracer("capstan")
    }
}

impl Drop for Traces {
    fn drop(&mut self) {
        let patience = match self.failing.load(Ordering::Relaxed) {
            true => Duration::ZERO,
            false => FLUSH_DEADLINE,
        };
        let _ = self.provider.shutdown_with_timeout(patience);
    }
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_lowercase();
    (!value.is_empty()).then_some(value)
}

fn wanted(variable: impl Fn(&str) -> Option<String>) -> Result<bool, String> {
    let otlp = |setting: &str| {
        variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
            .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{setting}")))
    };
    if variable("OTEL_SDK_DISABLED").as_deref() == Some("true") {
        return Ok(false);
    }
    match variable("OTEL_TRACES_EXPORTER").as_deref() {
        Some("none") => return Ok(false),
        None if otlp("ENDPOINT").is_none() => return Ok(false),
        None => {}
        Some(list) if list.split(',').any(|name| name.trim() == "otlp") => {}
        Some(other) => return Err(format!("set OTEL_TRACES_EXPORTER to otlp, not {other}")),
    }
    match otlp("PROTOCOL").as_deref() {
        None | Some("http/protobuf") => Ok(true),
        Some(other) => Err(format!(
            "OTLP over {other} is not supported; set OTEL_EXPORTER_OTLP_PROTOCOL to \
             http/protobuf and use the collector's HTTP port, normally 4318"
        )),
    }
}

/// Logs once when the collector stops taking spans, and once when it is back.
#[derive(Debug)]
struct Reporting {
    otlp: opentelemetry_otlp::SpanExporter,
    failing: Arc<AtomicBool>,
}

impl SpanExporter for Reporting {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let result = self.otlp.export(batch).await;
        match (
            self.failing.swap(result.is_err(), Ordering::Relaxed),
            &result,
        ) {
            (false, Err(error)) => {
                tracing::warn!(%error, "The trace collector does not take spans; dropping them");
            }
            (true, Ok(())) => tracing::info!("The trace collector takes spans again"),
            _ => {}
        }
        result
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(variables: &[(&str, &str)]) -> Result<bool, String> {
        wanted(|name| {
            let found = variables.iter().find(|(known, _)| *known == name);
            found.map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn the_standard_variables_switch_traces() {
        let endpoint = ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector:4318");
        assert_eq!(given(&[]), Ok(false));
        assert_eq!(given(&[endpoint]), Ok(true));
        assert_eq!(
            given(&[("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "x")]),
            Ok(true)
        );
        assert_eq!(given(&[("OTEL_TRACES_EXPORTER", "otlp")]), Ok(true));
        assert_eq!(
            given(&[endpoint, ("OTEL_TRACES_EXPORTER", "none")]),
            Ok(false)
        );
        assert_eq!(given(&[endpoint, ("OTEL_SDK_DISABLED", "true")]), Ok(false));
        let grpc = given(&[endpoint, ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")]);
        assert!(grpc.unwrap_err().contains("http/protobuf"));
    }
}
