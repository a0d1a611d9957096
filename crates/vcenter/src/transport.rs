//! One HTTP exchange with a vCenter, bounded in size, and the SOAP envelope around it.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use capstan_door::{Fault, retry_after, root_cause};
use reqwest::header::{CONTENT_TYPE, COOKIE, RETRY_AFTER, SET_COOKIE};
use reqwest::{RequestBuilder, StatusCode, redirect};
use url::Url;

use crate::faults::{bad_reply, classify};
use crate::tls::Trust;
use crate::xml::Element;
use crate::{Endpoint, Login};

const MAX_REPLY_MIB: usize = 16;
const SESSION_COOKIE: &str = "vmware_soap_session=";
const DEFAULT_PAUSE: Duration = Duration::from_secs(10);

pub struct Transport {
    pub endpoint: Endpoint,
    pub trust: Arc<Trust>,
    pub http: reqwest::Client,
}

pub struct Reply {
    pub status: StatusCode,
    pub cookie: Option<String>,
    pub body: String,
}

/// The addressing of one SOAP call.
pub struct Envelope<'a> {
    pub url: Url,
    pub namespace: &'static str,
    pub version: &'a str,
    pub cookie: &'a str,
    pub header: Option<Element>,
}

impl Transport {
    pub fn new(login: &Login) -> Result<Self, Fault> {
        let failed = |error: &dyn Error| {
            Fault::rejected("InternalError", format!("cannot set up HTTPS: {error}"))
        };
        let trust = Trust::new(login.thumbprint.clone());
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(trust.config().map_err(|error| failed(&error))?)
            // Following a redirect would hand the password to another server.
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            // Above the default of ten workers, or a busy manager would keep shaking hands.
            .pool_max_idle_per_host(32)
            .user_agent(concat!("capstan/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(|error| failed(&error))?;
        let endpoint = login.endpoint.clone();
        Ok(Self {
            endpoint,
            trust,
            http,
        })
    }

    pub async fn exchange(&self, operation: &str, request: RequestBuilder) -> Result<Reply, Fault> {
        let mut response = request.send().await.map_err(|e| self.unreachable(e))?;
        let (status, headers) = (response.status(), response.headers());
        let pause = headers.get(RETRY_AFTER);
        let pause = pause.and_then(|value| retry_after(value.to_str().ok()?));
        if status == StatusCode::TOO_MANY_REQUESTS
            || (status == StatusCode::SERVICE_UNAVAILABLE && pause.is_some())
        {
            return Err(Fault::Throttled(pause.unwrap_or(DEFAULT_PAUSE)));
        }
        let cookie = headers.get_all(SET_COOKIE).iter().find_map(|value| {
            let pair = value.to_str().ok()?.split(';').next()?;
            Some(pair.strip_prefix(SESSION_COOKIE)?.to_owned())
        });
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|e| self.unreachable(e))? {
            if body.len() + chunk.len() > MAX_REPLY_MIB << 20 {
                return Err(bad_reply(
                    operation,
                    format!("it is over {MAX_REPLY_MIB} MiB"),
                ));
            }
            body.extend_from_slice(&chunk);
        }
        let body = String::from_utf8_lossy(&body).into_owned();
        Ok(Reply {
            status,
            cookie,
            body,
        })
    }

    fn unreachable(&self, error: reqwest::Error) -> Fault {
        let server = &self.endpoint;
        if let Some(presented) = self.trust.mismatch().filter(|_| error.is_connect()) {
            let message = format!(
                "vCenter {server} presented a certificate with thumbprint {presented}, not the \
                 pinned one; if it was renewed, update the thumbprint"
            );
            return Fault::rejected("ThumbprintMismatch", message);
        }
        Fault::transient(
            "VCenterUnreachable",
            format!("cannot reach vCenter {server}"),
        )
        .with_detail(root_cause(&error))
    }

    pub fn unexpected(&self, operation: &str, status: StatusCode) -> Fault {
        let server = &self.endpoint;
        let message = format!("vCenter {server} answered {operation} with HTTP {status}");
        Fault::transient("VCenterUnreachable", message)
    }

    /// Returns the response element, and the session cookie if one was set.
    pub async fn soap(
        &self,
        envelope: Envelope<'_>,
        call: &Element,
    ) -> Result<(Element, Option<String>), Fault> {
        let operation = call.name.as_str();
        let body = envelope.around(call).map_err(|field| {
            let message = format!("the {field} of {operation} holds a control character");
            Fault::rejected("InvalidText", message)
        })?;
        let action = format!("\"{}/{}\"", envelope.namespace, envelope.version);
        let mut request = (self.http.post(envelope.url).body(body))
            .header(CONTENT_TYPE, "text/xml; charset=utf-8")
            .header("SOAPAction", action);
        if !envelope.cookie.is_empty() {
            request = request.header(COOKIE, format!("{SESSION_COOKIE}{}", envelope.cookie));
        }
        let reply = self.exchange(operation, request).await?;
        if !matches!(
            reply.status,
            StatusCode::OK | StatusCode::INTERNAL_SERVER_ERROR
        ) {
            return Err(self.unexpected(operation, reply.status));
        }
        let document = Element::parse(&reply.body).map_err(|why| bad_reply(operation, why))?;
        let body = document
            .children
            .into_iter()
            .find(|part| part.name == "Body");
        match body.and_then(|body| body.children.into_iter().next()) {
            Some(fault) if fault.name == "Fault" => {
                let detail = fault.at("detail").children.first();
                let text = &fault.at("faultstring").text;
                Err(classify(
                    operation,
                    detail.unwrap_or(&Element::default()),
                    text,
                ))
            }
            Some(response) if response.name.strip_suffix("Response") == Some(operation) => {
                Ok((response, reply.cookie))
            }
            _ => Err(bad_reply(
                operation,
                "it holds neither a response nor a fault",
            )),
        }
    }
}

impl Envelope<'_> {
    fn around(&self, call: &Element) -> Result<String, String> {
        let mut out = String::from(concat!(
            r#"<?xml version="1.0" encoding="UTF-8"?><s:Envelope"#,
            r#" xmlns:s="http://schemas.xmlsoap.org/soap/envelope/""#,
            r#" xmlns:xsd="http://www.w3.org/2001/XMLSchema""#,
            r#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">"#,
        ));
        if let Some(header) = self.header.clone() {
            Element::new("s:Header")
                .child(header)
                .write(None, &mut out)?;
        }
        out.push_str("<s:Body>");
        call.write(Some(self.namespace), &mut out)?;
        out.push_str("</s:Body></s:Envelope>");
        Ok(out)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    /// Calls a loopback server that sends `head` and then `body`.
    async fn answer(head: &'static str, body: Vec<u8>) -> Fault {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        tokio::spawn(async move {
            let (mut stream, _) = listener.accept().await.unwrap();
            let mut request = Vec::new();
            while !request.ends_with(b"</s:Envelope>") {
                request.push(stream.read_u8().await.unwrap());
            }
            let head = format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n");
            let _ = stream.write_all(&[head.into_bytes(), body].concat()).await;
        });
        let mut transport = Transport::new(&Login::new(&address, "", "", "").unwrap()).unwrap();
        transport.http = reqwest::Client::builder().no_proxy().build().unwrap();
        let envelope = Envelope {
            url: format!("http://{address}/sdk").parse().unwrap(),
            namespace: "urn:vim25",
            version: "6.7",
            cookie: "",
            header: None,
        };
        transport
            .soap(envelope, &Element::new("Call"))
            .await
            .unwrap_err()
    }

    #[tokio::test]
    async fn a_reply_past_the_limits_is_refused() {
        let huge = answer("200 OK", vec![b' '; (MAX_REPLY_MIB << 20) + 1]).await;
        assert!(huge.why().message.ends_with("it is over 16 MiB"), "{huge}");
        let deep = answer("200 OK", "<a>".repeat(100_000).into()).await;
        assert!(deep.why().message.ends_with("128 levels deep"), "{deep}");
    }

    #[tokio::test]
    async fn a_page_that_is_not_soap_is_never_an_empty_result() {
        let page = answer("200 OK", "<html><Body><p/></Body></html>".into()).await;
        assert_eq!(page.why().reason, "BadReply");
        assert_eq!(answer("502 Bad Gateway", vec![]).await.class(), "transient");
    }

    #[tokio::test]
    async fn a_requested_pause_is_passed_on() {
        let fault = answer("503 Busy\r\nretry-after: 7", vec![]).await;
        assert_eq!(fault, Fault::Throttled(Duration::from_secs(7)));
    }
}
