use std::path::PathBuf;

use capstan_reconcile::{
    Access, Controller, Declaration, Fault, Infrastructure, Pass, Progress, Reader, Role, Saved,
    SecretData, Writer,
};

use crate::api::{FileCluster, FileMachine};
use crate::folder::Folder;

/// Owns nothing outside Kubernetes, so the plainer trait will do.
pub struct Clusters;

impl Controller for Clusters {
    type Object = FileCluster;
    type Inputs = ();

    fn declare(&self) -> Declaration {
        Declaration::new::<FileCluster>(Role::Cluster)
    }

    async fn inputs(&self, _: &Reader, _: &FileCluster) -> Result<(), Fault> {
        Ok(())
    }

    async fn reconcile(
        &self,
        _: &Pass,
        cluster: &mut FileCluster,
        (): &(),
    ) -> Result<Progress, Fault> {
        if cluster.spec.control_plane_endpoint.host.is_empty() {
            return Err(Fault::rejected(
                "NoEndpoint",
                "set spec.controlPlaneEndpoint",
            ));
        }
        Ok(Progress::Done)
    }
}

pub struct Machines(pub PathBuf);

impl Infrastructure for Machines {
    type Object = FileMachine;
    /// The bootstrap data, until the server exists.
    type Inputs = Option<SecretData>;
    type Cloud = Folder;
    /// The mark alone finds the file. A real record names an endpoint, an identity and ids.
    type Record = ();

    fn declare(&self) -> Declaration {
        Declaration::new::<FileMachine>(Role::Machine)
            .finalizer("capstan.dev/file-machine")
            .fetches::<k8s_openapi::api::core::v1::Secret>()
    }

    async fn inputs(&self, reader: &Reader, machine: &FileMachine) -> Result<Self::Inputs, Fault> {
        if !machine.spec.provider_id.is_empty() {
            return Ok(None);
        }
        let secret = reader.machine()?.bootstrap_secret.clone();
        reader.bootstrap_data(secret.as_deref()).await.map(Some)
    }

    fn record(&self, _: &FileMachine, _: &Self::Inputs, _: Option<&()>) -> Result<(), Fault> {
        Ok(())
    }

    async fn recover(&self, _: &Reader, _: &FileMachine) -> Result<(), Fault> {
        Ok(())
    }

    async fn credentials(&self, _: &Access<'_>, (): &()) -> Result<PathBuf, Fault> {
        Ok(self.0.clone())
    }

    async fn converge(
        &self,
        _: &Pass,
        folder: &Folder,
        saved: &Saved<()>,
        machine: &mut FileMachine,
        bootstrap: &Self::Inputs,
    ) -> Result<Progress, Fault> {
        let (name, proof) = (file_name(saved), &saved.proof);
        match (folder.find(&name).await?, bootstrap) {
            (Some(mark), _) => proof.owns(&name, mark.as_ref(), None).require()?,
            (None, Some(data)) => {
                folder
                    .create(&name, proof.mark(), data.require("value")?)
                    .await?
            }
            (None, None) => {
                let message = format!("{name} was removed; delete the Machine to replace it");
                return Err(Fault::rejected("ServerGone", message));
            }
        }
        machine.spec.provider_id = format!("file://{name}");
        Ok(Progress::Done)
    }

    async fn destroy(
        &self,
        _: &Writer,
        folder: &Folder,
        saved: &Saved<()>,
    ) -> Result<Progress, Fault> {
        let name = file_name(saved);
        if let Some(mark) = folder.find(&name).await?
            && saved.proof.owns(&name, mark.as_ref(), None).may_destroy()?
        {
            folder.remove(&name).await?;
        }
        Ok(Progress::Done)
    }
}

fn file_name(saved: &Saved<()>) -> String {
    let mark = saved.proof.mark();
    format!("{}_{}", mark.namespace, mark.name)
}
