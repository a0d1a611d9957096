//! The Docker provider's demo.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use bollard::query_parameters::{CreateImageOptions, RemoveImageOptions};
use futures::TryStreamExt;
use kube::ResourceExt;
use serde::{Deserialize, Serialize};

use super::{
    Folder, Images, NAMESPACE, Steps, Workload, docker_cluster, follow_machines,
    install_kubeadm_plane, kubeadm_plane, quoted,
};
use capstan_testbed::engine::{Choice, Engine, OwnEngine};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{Plane, Ref, condition};
use capstan_testbed::tools::{self, say};

const FOLDER: &str = "docker";
const ENGINE: &str = "demo";
const MANAGER: &str = "capd-manager";
const RECORD: &str = "record.json";
/// The provider makes this network if it is missing.
const NETWORK: &str = "kind";
const DELETION_PATIENCE: Duration = Duration::from_secs(180);

/// What the demo has made, or is about to.
#[derive(Serialize, Deserialize)]
struct Record {
    /// Random, so that every container with this label is this demo's.
    cluster: String,
    /// `None` for an engine of our own.
    users_engine: Option<String>,
    images: Option<Images>,
    /// The images that the user's engine did not have before.
    new_images: Vec<String>,
    new_network: bool,
    cluster_created: bool,
    /// When the command at work began.
    began: SystemTime,
}

impl Record {
    fn read(folder: &Folder) -> Result<Option<Self>> {
        let path = folder.path(RECORD);
        let record = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        record.with_context(|| format!("reading {}", path.display()))
    }

    fn save(&self, folder: &Folder) -> Result<()> {
        folder
            .write(RECORD, serde_json::to_vec_pretty(self)?)
            .map(drop)
    }

    async fn engine(&self) -> Result<Engine> {
        match &self.users_engine {
            Some(host) => Engine::connect(host).await,
            None => OwnEngine::named(ENGINE)?
                .running()
                .await
                .context("the demo's engine has stopped"),
        }
    }

    /// False after a reboot, or if somebody stopped a container.
    async fn can_resume(&self) -> bool {
        let containers = async { self.engine().await?.cluster_containers(&self.cluster).await };
        containers
            .await
            .is_ok_and(|all| all.iter().all(|one| one.state != "exited"))
    }
}

pub(super) async fn up(choice: Choice) -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    tools::manager(MANAGER)?;

    steps.step("Finding a Docker engine");
    let mut record = match Record::read(&folder)? {
        Some(record) if record.can_resume().await => record,
        earlier => {
            if earlier.is_some() {
                say("An earlier demo cannot go on, and is removed first");
            }
            remove(&folder, earlier.as_ref()).await?;
            choose_engine(choice).await?
        }
    };
    record.began = steps.began;
    record.save(&folder)?;
    if record.users_engine.is_none() {
        OwnEngine::named(ENGINE)?.start().await?;
    }
    let engine = record.engine().await?;
    say(&format!("Using the engine at {}", engine.host()));

    steps.step("Checking for Kubernetes and Cluster API in the cache");
    install_kubeadm_plane()?;
    steps.step("Getting the node and load balancer images");
    provide_images(&engine, &folder, &mut record).await?;
    Stage::Create.run_beside(&engine).await?;
    print_usage(&engine, &folder)
}

pub(super) async fn down() -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    let mut record = Record::read(&folder)?;
    if record.is_none() && !OwnEngine::named(ENGINE)?.exists() {
        say("There is no demo to remove");
        return folder.remove();
    }
    if let Some(record) = &mut record
        && record.cluster_created
        && let Ok(engine) = record.engine().await
    {
        record.began = steps.began;
        record.save(&folder)?;
        if Stage::Delete.run_beside(&engine).await.is_err() {
            say("Cluster API did not delete the cluster, so its containers are removed directly");
        }
    }
    steps.step("Stopping the management plane and removing what is left");
    remove(&folder, record.as_ref()).await?;
    steps.step(&format!(
        "Done. Downloaded and built programs stay in {}",
        tools::cache_dir()?.display()
    ));
    Ok(())
}

async fn choose_engine(choice: Choice) -> Result<Record> {
    let users = match choice {
        Choice::Own => None,
        Choice::User => Some(Engine::users().await?),
        Choice::Auto => Engine::users()
            .await
            .inspect_err(|error| say(&format!("{error:#}")))
            .ok(),
    };
    let new_network = match &users {
        Some(engine) => !engine.has_network(NETWORK).await?,
        None => OwnEngine::check().map(|()| false)?,
    };
    Ok(Record {
        cluster: format!("demo-{:06x}", fastrand::u32(..1 << 24)),
        users_engine: users.map(|engine| engine.host().to_owned()),
        images: None,
        new_images: Vec::new(),
        new_network,
        cluster_created: false,
        began: SystemTime::now(),
    })
}

async fn provide_images(engine: &Engine, folder: &Folder, record: &mut Record) -> Result<()> {
    if !engine.is_ours() && record.images.is_none() {
        let routes = [Images::Stock, Images::Local].into_iter();
        for name in routes.flat_map(|images| [images.balancer(), images.node()]) {
            if engine.image_id(&name).await?.is_none() && !record.new_images.contains(&name) {
                record.new_images.push(name);
            }
        }
        record.save(folder)?;
        match pull_stock_images(engine).await {
            Ok(()) => record.images = Some(Images::Stock),
            Err(error) => say(&format!(
                "{error:#}\nUsing images that need no registry instead"
            )),
        }
    }
    if *record.images.get_or_insert(Images::Local) == Images::Local {
        Image::Haproxy.load(engine).await?;
        Image::Node.load(engine).await?;
    }
    record.save(folder)
}

pub async fn pull_stock_images(engine: &Engine) -> Result<()> {
    for name in [Images::Stock.balancer(), Images::Stock.node()] {
        if engine.image_id(&name).await?.is_none() {
            say(&format!("Pulling {name}"));
            let options = CreateImageOptions {
                from_image: Some(name.clone()),
                ..Default::default()
            };
            let progress = engine.docker().create_image(Some(options), None, None);
            let pulled = progress.try_for_each(|_| async { Ok(()) }).await;
            pulled.with_context(|| format!("{name} cannot be pulled"))?;
        }
    }
    Ok(())
}

/// The record goes last, so that a failure here can be followed by another attempt.
async fn remove(folder: &Folder, record: Option<&Record>) -> Result<()> {
    Plane::stop_detached(&folder.plane())?;
    if let Some(record) = record.filter(|record| record.users_engine.is_some()) {
        let engine = record.engine().await.with_context(|| {
            let folder = folder.0.display();
            format!("the demo's containers cannot be removed: start their engine, or remove {folder} to forget them")
        })?;
        engine.remove_cluster(&record.cluster).await?;
        remove_shared(&engine, record).await?;
    }
    OwnEngine::named(ENGINE)?.stop().await?;
    folder.remove()
}

/// Others may have come to use these, in which case the engine refuses and they stay.
async fn remove_shared(engine: &Engine, record: &Record) -> Result<()> {
    let docker = engine.docker();
    if record.new_network && engine.has_network(NETWORK).await? {
        // The engine would remove a network from under containers that are stopped.
        if engine.network_is_used(NETWORK).await? {
            say(&format!(
                "Keeping the network {NETWORK}: other containers use it"
            ));
        } else {
            docker.remove_network(NETWORK).await?;
        }
    }
    for name in &record.new_images {
        if engine.image_id(name).await?.is_some()
            && let Err(error) = docker
                .remove_image(name, None::<RemoveImageOptions>, None)
                .await
        {
            say(&format!("Keeping the image {name}: {error}"));
        }
    }
    Ok(())
}

fn print_usage(engine: &Engine, folder: &Folder) -> Result<()> {
    let kubectl = |name: &str, kubeconfig: PathBuf| -> Result<String> {
        let mut command = engine.command(tools::kubernetes("kubectl")?);
        Ok(quoted(
            folder.shortcut(name, command.env("KUBECONFIG", kubeconfig))?,
        ))
    };
    let workload = kubectl("kubectl", folder.path("kubeconfig"))?;
    let management = kubectl("kubectl-management", folder.plane().join("kubeconfig"))?;
    let docker = match engine.is_ours() {
        true => quoted(folder.shortcut("docker", &engine.command(Engine::client_program()?))?),
        false => "docker".into(),
    };
    let logs = folder.plane();
    println!(
        "\nThe cluster is up. To use it:\n  {workload} get nodes,pods\n\
         To see it as Cluster API does:\n  {management} get clusters,machines,dockermachines\n\
         To see its containers:\n  {docker} ps\n\
         The managers' logs are in {}. `make demo-down` removes everything.",
        logs.display()
    );
    Ok(())
}

/// The parts of the demo that have to reach containers, and so run in the engine's namespace.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Stage {
    Create,
    Delete,
}

impl Stage {
    async fn run_beside(self, engine: &Engine) -> Result<()> {
        let mut command = tokio::process::Command::from(engine.command(std::env::current_exe()?));
        let status = command
            .args(["demo-stage", &format!("{self:?}").to_lowercase()])
            .status()
            .await?;
        let logs = Folder::of(FOLDER)?.plane();
        ensure!(
            status.success(),
            "the demo stopped short. The logs are in {}",
            logs.display()
        );
        Ok(())
    }
}

/// What `capstan-dev demo-stage` runs.
pub async fn run_stage(stage: Stage) -> Result<()> {
    let folder = Folder::of(FOLDER)?;
    let mut record = Record::read(&folder)?.context("this is part of `make demo`: run that")?;
    let steps = Steps {
        began: record.began,
    };
    if let Stage::Create = stage {
        steps.step("Starting etcd, kube-apiserver and Cluster API's three managers");
    }
    let plane = kubeadm_plane().detached(folder.plane()).start().await?;
    if let Stage::Create = stage {
        steps.step(&format!("Starting {MANAGER} and kube-controller-manager"));
    }
    let provider = plane.install(tools::manager(MANAGER)?).await?;
    let manager = provider.manager().webhooks();
    manager
        .env("DOCKER_HOST", record.engine().await?.host())
        .start()
        .await?;
    plane.start_controller_manager()?;
    match stage {
        Stage::Create => create(&plane, &folder, &mut record, steps).await,
        Stage::Delete => delete(&plane, &record, steps).await,
    }
}

fn cluster(record: &Record) -> Ref {
    Ref::new(
        "cluster.x-k8s.io/v1beta2",
        "Cluster",
        NAMESPACE,
        &record.cluster,
    )
}

async fn create(plane: &Plane, folder: &Folder, record: &mut Record, steps: Steps) -> Result<()> {
    let images = record.images.context("the images have not been chosen")?;
    let existing = plane.find(cluster(record)).await?;
    if existing.is_some_and(|cluster| !cluster["metadata"]["deletionTimestamp"].is_null()) {
        delete(plane, record, steps).await?;
    }
    record.cluster_created = true;
    record.save(folder)?;
    let name = &record.cluster;
    steps.step(&format!(
        "Creating the cluster {name}: one control plane node and one worker"
    ));
    for object in docker_cluster(NAMESPACE, name, images)? {
        // What exists may have been scaled or edited since, and stays as it is.
        if plane.find(&object).await?.is_none() {
            plane.apply(&object).await?;
        }
    }
    let machines = follow_machines(plane, NAMESPACE, steps, |machines| {
        let ready = |machine| condition(machine, "NodeReady")["status"] == "True";
        machines.len() >= 2 && machines.iter().all(ready)
    })
    .await?;

    let workload = Workload::connect(plane, NAMESPACE, name).await?;
    folder.write("kubeconfig", workload.kubeconfig())?;
    let machines = machines
        .iter()
        .filter(|machine| machine["spec"]["clusterName"] == **name);
    let nodes = workload.ready_nodes(machines.count()).await?;
    let names: Vec<_> = nodes.iter().map(ResourceExt::name_any).collect();
    steps.step(&format!(
        "{} Nodes are Ready: {}",
        nodes.len(),
        names.join(", ")
    ));
    steps.step("Running a pod that looks up a Service");
    let pod = workload.run_pod(images.pod()).await?;
    steps.step(&format!(
        "Pod {} ran on {} and printed: {}",
        pod.name,
        pod.node,
        pod.output.trim()
    ));
    Ok(())
}

/// Deletes every Cluster of the plane: the user may have added some.
async fn delete(plane: &Plane, record: &Record, steps: Steps) -> Result<()> {
    let own = cluster(record);
    let clusters = plane.list(&own.api_version, &own.kind, "").await?;
    for cluster in &clusters {
        steps.step(&format!("Deleting the cluster {}", Ref::from(cluster).name));
        plane.delete(cluster).await?;
    }
    let gone = async {
        follow_machines(plane, "", steps, <[_]>::is_empty).await?;
        for cluster in &clusters {
            plane.wait_gone(cluster).await?;
        }
        Ok(())
    };
    tokio::time::timeout(DELETION_PATIENCE, gone)
        .await
        .context("deleting the cluster")?
}
