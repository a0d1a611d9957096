//! The client against vcsim, whose front refuses any request that breaks the API's schema.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use capstan_door::{Door, Fault, unguarded};
use capstan_testbed::vcsim::{Effect, PASSWORD, Sessions, TEMPLATE, USER, Vcsim};
use capstan_testbed::wait::{PATIENCE, eventually, until};
use capstan_vcenter::{
    Client, CloneSpec, Config, Login, Outcome, Placement, Power, Reference, Sought, Vm,
};
use futures::future::{join_all, try_join_all};
use serde_json::json;

fn client(server: &str, thumbprint: &str, user: &str, password: &str) -> Result<Client, Fault> {
    let login = Login::new(server, thumbprint, user, password)?;
    Client::new(Door::new("vcenter", server), login)
}

async fn start() -> Result<(Vcsim, Client)> {
    let sim = Vcsim::start().await?;
    let client = client(sim.server(), sim.thumbprint(), USER, PASSWORD)?;
    Ok((sim, client))
}

async fn vm(client: &Client, name: &str) -> Result<Arc<Vm>> {
    let datacenter = client.datacenter("").await?;
    let found = client.find(&datacenter, Sought::Vm, name).await?;
    client.vm(&found.reference).await?.context("the VM is gone")
}

async fn placement(client: &Client) -> Result<Placement> {
    let datacenter = client.datacenter("DC0").await?;
    let default = async |sought| client.find(&datacenter, sought, "").await;
    Ok(Placement {
        folder: default(Sought::Folder).await?.reference,
        pool: default(Sought::ResourcePool).await?.reference,
        datastore: default(Sought::Datastore).await?.reference,
    })
}

async fn start_clone(client: &Client, name: &str) -> Result<Reference> {
    let template = vm(client, TEMPLATE).await?;
    let spec = CloneSpec {
        placement: &placement(client).await?,
        disks: &template.devices.disks,
        snapshot: None,
        config: &Config::default(),
    };
    Ok(unguarded(client.clone_vm(&template, name, &spec, "label")).await?)
}

#[tokio::test]
async fn servers_and_thumbprints_work_as_people_write_them() -> Result<()> {
    let sim = Vcsim::start().await?;
    let digits = sim.sha1_thumbprint().to_uppercase();
    let pairs: Vec<_> = digits
        .as_bytes()
        .chunks(2)
        .map(String::from_utf8_lossy)
        .collect();
    for (server, thumbprint, verified) in [
        (sim.server().to_owned(), pairs.join(":"), true),
        (
            format!("https://{}/sdk", sim.server()),
            sim.thumbprint().into(),
            true,
        ),
        (format!("https://{}/", sim.server()), String::new(), false),
    ] {
        let client = client(&server, &thumbprint, &format!("{USER}\r\n"), PASSWORD)?;
        assert_eq!(client.about().await?.verified, verified);
        client.close().await;
        assert_eq!(sim.sessions().await?.soap, 0);
    }
    Ok(())
}

#[tokio::test]
async fn another_certificate_gets_no_password() -> Result<()> {
    let sim = Vcsim::start().await?;
    let client = client(sim.server(), &"00".repeat(20), USER, PASSWORD)?;
    let why = client.about().await.unwrap_err().why();
    assert_eq!(why.reason, "ThumbprintMismatch");
    let presented = sim.sha1_thumbprint().to_uppercase();
    assert!(why.message.replace(':', "").contains(&presented), "{why}");
    assert!(sim.calls().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_password_is_sent_as_stored_and_refused_once_for_all() -> Result<()> {
    let sim = Vcsim::start().await?;
    let awkward = " <&amp;]]>\"é\r\n";
    let client = client(sim.server(), "", USER, awkward)?;
    for refusal in join_all((0..20).map(|_| client.about())).await {
        let fault = refusal.unwrap_err();
        assert_eq!(fault.class(), "denied");
        assert!(fault.why().message.contains("ends in a newline"));
    }
    assert_eq!(sim.count("Login").await?, 1);

    sim.run("set-password", json!({ "password": awkward }))
        .await?;
    let client = self::client(sim.server(), "", USER, awkward)?;
    client.about().await?;
    assert_eq!(client.module_members("none").await?, None);
    Ok(())
}

#[tokio::test]
async fn expired_sessions_are_renewed_once_and_logged_out_on_drop() -> Result<()> {
    let (sim, client) = start().await?;
    let template = vm(&client, TEMPLATE).await?;
    client.module_members("none").await?;
    sim.run("expire-sessions", json!({})).await?;
    let reads = try_join_all((0..10).map(|_| client.fresh_vm(&template.reference))).await?;
    assert!(reads.iter().all(Option::is_some));
    assert_eq!(client.module_members("none").await?, None);
    assert_eq!(sim.count("Login").await?, 2);
    assert_eq!(sim.sessions().await?, Sessions { soap: 1, rest: 1 });
    drop(client);
    eventually("the logout", || async {
        ensure!(sim.sessions().await? == Sessions { soap: 0, rest: 0 });
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_listing_follows_its_pages_and_keeps_awkward_names() -> Result<()> {
    let (sim, client) = start().await?;
    for index in 0..520 {
        let path = format!("/DC0/vm/R&D <é> {index}");
        sim.run("create-folder", json!({ "path": path })).await?;
    }
    let datacenter = client.datacenter("").await?;
    for index in [0, 519] {
        let name = format!("R&D <é> {index}");
        let found = client.find(&datacenter, Sought::Folder, &name).await?;
        assert_eq!(found.path, format!("/DC0/vm/{name}"));
    }
    assert_eq!(sim.count("ContinueRetrievePropertiesEx").await?, 1);
    let many = client.find(&datacenter, Sought::Folder, "R&D*").await;
    assert!(many.unwrap_err().why().message.contains("520 matches"));
    Ok(())
}

#[tokio::test]
async fn a_followed_vm_is_served_from_memory_until_it_changes() -> Result<()> {
    let (sim, client) = start().await?;
    sim.run("silence-guests", json!({ "on": true })).await?;
    sim.run("create-vm", json!({ "name": "a" })).await?;
    let reference = vm(&client, "a").await?.reference.clone();
    let wakes = Arc::new(AtomicUsize::new(0));
    let counter = wakes.clone();
    let wake = move || _ = counter.fetch_add(1, Ordering::SeqCst);
    client.follow(&reference, "test", Arc::new(wake));
    let woken = async || until("a wake", || wakes.swap(0, Ordering::SeqCst) > 0).await;

    woken().await?;
    client.vm(&reference).await?;
    let before = sim.count("RetrievePropertiesEx").await?;
    assert_eq!(
        client.vm(&reference).await?.context("gone")?.power,
        Power::Off
    );
    assert_eq!(sim.count("RetrievePropertiesEx").await?, before);

    sim.run("power", json!({ "name": "a", "on": true })).await?;
    woken().await?;
    assert_eq!(
        client.vm(&reference).await?.context("gone")?.power,
        Power::On
    );

    // The watch starts again under the next login.
    sim.run("expire-sessions", json!({})).await?;
    client.fresh_vm(&reference).await?;
    sim.wait_calls("ModifyListView", 2).await?;
    sim.run("remove-vm", json!({ "name": "a" })).await?;
    woken().await?;
    eventually("the VM to go", || async {
        ensure!(client.vm(&reference).await?.is_none());
        Ok(())
    })
    .await
}

#[tokio::test]
async fn an_object_followed_again_at_once_is_looked_at_again() -> Result<()> {
    let (_sim, client) = start().await?;
    let reference = vm(&client, TEMPLATE).await?.reference.clone();
    for _ in 0..2 {
        let woken = Arc::new(tokio::sync::Notify::new());
        let signal = woken.clone();
        client.unfollow(&reference, "test");
        client.follow(&reference, "test", Arc::new(move || signal.notify_one()));
        tokio::time::timeout(PATIENCE, woken.notified()).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_running_clone_is_found_by_its_label_and_a_failed_one_is_classified() -> Result<()> {
    let (sim, client) = start().await?;
    sim.inject("CloneVM_Task", Effect::HoldTask).await?;
    let task = start_clone(&client, "a").await?;
    let creations = client.creations().await?;
    let found: Vec<_> = creations
        .iter()
        .map(|c| (&c.task, c.label.as_deref()))
        .collect();
    assert_eq!(found, [(&task, Some("label"))]);
    sim.heal().await?;
    assert_eq!(client.wait(&task, PATIENCE).await?, Outcome::Succeeded);
    assert_eq!(client.creations().await?, []);

    let second = start_clone(&client, "a").await?;
    let Outcome::Failed(fault) = client.wait(&second, PATIENCE).await? else {
        panic!("a second VM of the same name was made");
    };
    assert_eq!(
        (fault.class(), &*fault.why().reason),
        ("rejected", "DuplicateName")
    );
    let unknown = Reference::new("Task", "task-0");
    assert_eq!(client.outcome(&unknown).await?, Outcome::Forgotten);
    Ok(())
}

#[tokio::test]
async fn concurrent_additions_to_a_vm_group_all_last() -> Result<()> {
    let (sim, client) = start().await?;
    sim.run("create-groups", json!({ "hostGroup": "h", "vmGroup": "v" }))
        .await?;
    let mut vms = Vec::new();
    for name in ["a", "b", "c"] {
        sim.run("create-vm", json!({ "name": name })).await?;
        vms.push(vm(&client, name).await?);
    }
    let datacenter = client.datacenter("").await?;
    let cluster = client
        .find(&datacenter, Sought::ComputeCluster, "DC0_C0")
        .await?;
    let joins = vms
        .iter()
        .map(|vm| client.join_group(&cluster, "v", &vm.reference));
    unguarded(try_join_all(joins)).await?;
    let members: Vec<String> = sim.ask("group-members", json!({ "vmGroup": "v" })).await?;
    assert_eq!(members, ["a", "b", "c"]);
    let groups = client.groups(&cluster).await?;
    assert!(groups.has_affinity_rule("v", "h") && !groups.has_affinity_rule("h", "v"));
    assert_eq!(groups.hosts("h")?.len(), 1);
    Ok(())
}

#[tokio::test]
async fn tags_policies_and_library_items_are_found_by_name() -> Result<()> {
    let (sim, client) = start().await?;
    let tag = json!({ "category": "region", "name": "eu", "path": "/DC0" });
    let id: String = sim.ask("create-tag", tag).await?;
    assert_eq!(client.tag("region", "eu").await?, id);
    assert!(
        client
            .has_tag(&id, &client.datacenter("").await?.reference)
            .await?
    );
    assert_eq!(
        client.tag("region", "us").await.unwrap_err().why().reason,
        "NotFound"
    );

    let placement = placement(&client).await?;
    let policy = client.storage_policy("vSAN Default Storage Policy").await?;
    let stores = client
        .datastores(&client.owner(&placement.pool).await?)
        .await?;
    assert_eq!(
        client.compatible(&policy, stores).await?,
        std::slice::from_ref(&placement.datastore)
    );

    for kind in ["ovf", "vm-template"] {
        sim.run("create-library-item", json!({ "name": kind, "type": kind }))
            .await?;
        assert_eq!(client.library_item(&format!("other/{kind}")).await?, None);
        let item = client
            .library_item(&format!("images/{kind}"))
            .await?
            .context("no item")?;
        let made =
            unguarded(client.deploy(&item, &format!("from-{kind}"), &placement, "note")).await?;
        assert_eq!(client.vm(&made).await?.context("no VM")?.annotation, "note");
    }
    sim.calls().await.map(drop)
}

#[tokio::test]
async fn the_simulator_refuses_what_breaks_the_schema() -> Result<()> {
    let sim = Vcsim::start().await?;
    let http = reqwest::Client::builder()
        .no_proxy()
        .tls_danger_accept_invalid_certs(true)
        .build()?;
    let this = r#"<_this type="VirtualMachine">vm-1</_this>"#;
    for (spec, complaint) in [
        (
            "<memoryMB>1</memoryMB><numCPUs>1</numCPUs>",
            "numCPUs is unknown or out of order",
        ),
        (
            "<extraConfig><key>k</key><value>v</value></extraConfig>",
            "needs an xsi:type",
        ),
        (
            "<deviceChange><operation>add</operation></deviceChange>",
            "device is missing",
        ),
        (
            "<deviceChange><operation>grow</operation></deviceChange>",
            "is not a VirtualDeviceConfigSpecOp",
        ),
        (
            "<vmProfile><profileId>p</profileId></vmProfile>",
            "profileId is unknown",
        ),
    ] {
        let call = format!("<ReconfigVM_Task>{this}<spec>{spec}</spec></ReconfigVM_Task>");
        let request = http.post(format!("https://{}/sdk", sim.server()));
        let reply = request
            .body(format!("<Envelope><Body>{call}</Body></Envelope>"))
            .send()
            .await?;
        let text = reply.text().await?;
        assert!(text.contains(complaint), "{spec}: {text}");
    }
    Ok(())
}
