//! Log lines in the two formats of Kubernetes components, so that existing pipelines parse them.

use std::fmt::{self, Write as _};
use std::io::Write;

use jiff::Timestamp;
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

pub(crate) const DEBUG_VERBOSITY: u32 = 4;
pub(crate) const TRACE_VERBOSITY: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    /// klog's: `I0102 15:04:05.000000 7 file.rs:12] "Message" key="value"`.
    Text,
    /// One object a line, with `ts`, `caller`, `level`, `msg` and every field.
    Json,
}

pub(crate) struct Logs<W> {
    format: LogFormat,
    writer: W,
}

impl<W> Logs<W> {
    pub(crate) fn new(format: LogFormat, writer: W) -> Self {
        Self { format, writer }
    }
}

impl<S, W> Layer<S> for Logs<W>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    W: for<'a> MakeWriter<'a> + 'static,
{
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        if let Some(span) = context.span(id) {
            span.extensions_mut().replace(fields);
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(fields) = span.extensions_mut().get_mut::<Fields>()
        {
            values.record(fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let mut fields = Fields::default();
        let scope = context.event_scope(event).into_iter();
        for span in scope.flat_map(|scope| scope.from_root()) {
            if let Some(inherited) = span.extensions().get::<Fields>() {
                for (name, value) in &inherited.0 {
                    fields.set(name, value.clone());
                }
            }
        }
        event.record(&mut fields);

        let site = event.metadata();
        let file = site.file().and_then(|path| path.rsplit('/').next());
        let line = Line {
            time: Timestamp::now(),
            level: *site.level(),
            caller: format!("{}:{}", file.unwrap_or("?"), site.line().unwrap_or(0)),
            message: fields.take("message").unwrap_or_else(|| "".into()),
            fields,
        };
        let mut text = match self.format {
            LogFormat::Text => line.text(),
            LogFormat::Json => line.json(),
        };
        text.push('\n');
        // A closed log pipe is no reason to stop working.
        let _ = self.writer.make_writer().write_all(text.as_bytes());
    }
}

struct Line {
    time: Timestamp,
    level: Level,
    caller: String,
    message: Value,
    fields: Fields,
}

impl Line {
    // Values are quoted as JSON, so text from outside cannot start a line of its own.
    fn text(self) -> String {
        let severity = match self.level {
            Level::ERROR => 'E',
            Level::WARN => 'W',
            _ => 'I',
        };
        let mut text = format!(
            "{severity}{} {:>7} {}] {}",
            self.time.strftime("%m%d %H:%M:%S%.6f"),
            std::process::id(),
            self.caller,
            self.message
        );
        for (name, value) in &self.fields.0 {
            let _ = write!(text, " {name}={value}");
        }
        text
    }

    fn json(self) -> String {
        let fields = self.fields.0.into_iter();
        let mut object: Map<_, _> = fields.map(|(k, v)| (k.to_owned(), v)).collect();
        let milliseconds = self.time.as_microsecond() as f64 / 1000.0;
        object.insert("ts".into(), milliseconds.into());
        object.insert("caller".into(), self.caller.into());
        object.insert("level".into(), self.level.as_str().to_lowercase().into());
        object.insert("msg".into(), self.message);
        // Kubernetes components mark an error by leaving `v` out.
        match self.level {
            Level::ERROR => object.remove("v"),
            Level::TRACE => object.insert("v".into(), TRACE_VERBOSITY.into()),
            Level::DEBUG => object.insert("v".into(), DEBUG_VERBOSITY.into()),
            _ => object.insert("v".into(), 0.into()),
        };
        Value::Object(object).to_string()
    }
}

#[derive(Default)]
struct Fields(Vec<(&'static str, Value)>);

impl Fields {
    fn set(&mut self, name: &'static str, value: Value) {
        // These steer the trace exporter and say nothing to a reader.
        if !name.starts_with("otel.") {
            self.take(name);
            self.0.push((name, value));
        }
    }

    fn take(&mut self, name: &str) -> Option<Value> {
        let index = self.0.iter().position(|(known, _)| *known == name)?;
        Some(self.0.remove(index).1)
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.set(field.name(), format!("{value:?}").into());
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value.into());
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field.name(), value.into());
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field.name(), value.into());
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value.into());
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field.name(), value.into());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use parking_lot::Mutex;
    use tracing_subscriber::layer::SubscriberExt;

    use super::*;

    #[derive(Clone, Default)]
    struct Buffer(Arc<Mutex<Vec<u8>>>);

    impl Write for Buffer {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().write(bytes)
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    fn logged(format: LogFormat) -> String {
        let buffer = Buffer::default();
        let writer = buffer.clone();
        let logs = Logs::new(format, move || writer.clone());
        tracing::subscriber::with_default(tracing_subscriber::registry().with(logs), || {
            let _span = tracing::info_span!("work", name = "a", otel.kind = "client").entered();
            tracing::warn!(tries = 3, "two\nlines");
        });
        String::from_utf8(buffer.0.lock().clone()).unwrap()
    }

    #[test]
    fn text_has_klogs_header_and_stays_on_one_line() {
        let line = logged(LogFormat::Text);
        let (header, body) = line.split_once("] ").unwrap();
        assert_eq!(body, "\"two\\nlines\" name=\"a\" tries=3\n");
        let shape = header[..21].replace(|c: char| c.is_ascii_digit(), "0");
        assert_eq!(shape, "W0000 00:00:00.000000");
    }

    #[test]
    fn json_carries_the_fields_of_enclosing_spans() {
        let line: Value = serde_json::from_str(&logged(LogFormat::Json)).unwrap();
        assert_eq!(line["msg"], "two\nlines");
        assert_eq!(line["level"], "warn");
        assert_eq!(line["name"], "a");
        assert_eq!(line["tries"], 3);
        assert!(line["ts"].is_f64() && line.get("otel.kind").is_none());
    }
}
