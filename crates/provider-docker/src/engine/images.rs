use bollard::errors::Error;
use bollard::query_parameters::CreateImageOptions;
use capstan_door::{Change, Fault};
use futures::TryStreamExt;

use super::{Engine, TRANSFER, faults};

const UNAVAILABLE: &str = "ImageUnavailable";

impl Engine {
    /// Pulls the image only if the engine lacks it, since it may exist nowhere else.
    pub async fn ensure_image(&self, image: &str) -> Result<(), Fault> {
        if !is_reference(image) {
            return Err(Fault::rejected(
                UNAVAILABLE,
                format!("{image:?} is not an image reference such as kindest/node:v1.34.0"),
            ));
        }
        let inspect = async {
            faults::unless(&[404], self.docker.inspect_image(image).await)
                .map_err(|error| self.image_fault(image, error))
        };
        if self.door.read("ImageInspect", inspect).await?.is_some() {
            return Ok(());
        }
        let options = CreateImageOptions {
            from_image: Some(with_tag(image)),
            ..Default::default()
        };
        let pull = async {
            let progress = self.docker.create_image(Some(options), None, None);
            progress
                .try_for_each(|_| async { Ok(()) })
                .await
                .map_err(|error| self.image_fault(image, error))
        };
        self.door
            .within(TRANSFER)
            .adjust(
                Change::create("ImageCreate", format!("image {image}")),
                pull,
            )
            .await
    }

    fn image_fault(&self, image: &str, error: Error) -> Fault {
        let message = format!(
            "the Docker engine lacks image {image} and cannot pull it; correct the name, or load the image"
        );
        match error {
            Error::DockerResponseServerError {
                status_code: 400..500,
                message: answer,
            } => Fault::rejected(UNAVAILABLE, message).with_detail(answer),
            Error::DockerResponseServerError {
                message: answer, ..
            }
            | Error::DockerStreamError { error: answer } => {
                Fault::transient(UNAVAILABLE, message).with_detail(answer)
            }
            error => self.fault("fetch an image", error),
        }
    }
}

/// Enough to keep a reference within its place in a request path. The engine checks the rest.
fn is_reference(image: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-:@[]".contains(c);
    image.split('/').all(|part| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '[')
            && part.chars().all(allowed)
    })
}

/// Asked for a bare repository, the engine would pull every tag of it.
fn with_tag(image: &str) -> String {
    let name = image.rsplit('/').next().unwrap_or(image);
    if name.contains(':') {
        image.to_owned()
    } else {
        format!("{image}:latest")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_stays_inside_its_request_path() {
        assert!(is_reference("localhost:5000/a/b_c:v1.2@sha256:00ff"));
        for bad in [
            "",
            "../containers/x",
            "a/../b",
            "a?b",
            "a b",
            "a#b",
            "/a",
            "a%2fb",
        ] {
            assert!(!is_reference(bad), "{bad}");
        }
    }

    #[test]
    fn a_bare_repository_means_latest() {
        assert_eq!(with_tag("localhost:5000/a"), "localhost:5000/a:latest");
        assert_eq!(with_tag("a@sha256:00"), "a@sha256:00");
    }
}
