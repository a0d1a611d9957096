//! Machines when the manager is killed, Azure refuses, or something has gone.

use capstan_testbed::plane::condition;

use super::*;

/// Kills the manager while each of these operations runs.
async fn kill_during(farm: &Farm, holds: Vec<capstan_fake_azure::Injection>) -> Result<()> {
    for hold in holds {
        farm.until("the next operation", || hold.hits() > 0).await?;
        farm.manager.restart().await?;
        hold.lift();
    }
    Ok(())
}

#[tokio::test]
async fn a_kill_during_any_operation_duplicates_and_leaves_nothing() -> Result<()> {
    let farm = Farm::new("vm-kill").await?;
    let hold = |when| farm.subscription.inject(when, Effect::Hold);
    let puts = [
        "/pip-cp$",
        "/inboundNatRules/",
        "/cp-nic$",
        "/virtualMachines/cp$",
        "/extensions/",
    ];
    let (holds, before) = (
        puts.map(When::put).map(hold),
        farm.subscription.mutations().len(),
    );
    let pair = farm
        .add(machine("cp", equipped()), &control_plane())
        .await?;
    kill_during(&farm, holds.into()).await?;
    let made = farm.ready(KIND, "cp").await?;
    let role = format!(
        "PUT {}",
        text(&made, "/spec/systemAssignedIdentityRole/name")
    );
    let once = [
        "PUT pip-cp",
        "PUT cp",
        "PUT cp-nic",
        "PUT cp",
        &role,
        "PUT CAPZ.Linux.Bootstrapping",
    ];
    assert_eq!(farm.calls(before), once);

    let deletes = [
        "/virtualMachines/cp$",
        "/cp-nic$",
        "/pip-cp$",
        "/inboundNatRules/",
    ];
    let holds = deletes.map(When::delete).map(hold);
    tokio::try_join!(farm.remove(&pair), kill_during(&farm, holds.into()))?;
    assert_eq!(farm.extras(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_vm_that_fails_is_asked_for_again_or_removed_whole() -> Result<()> {
    let farm = Farm::new("vm-failed").await?;
    let fail = |part, code| {
        farm.subscription.inject(
            When::put(part),
            Effect::Fail(ArmError::new(409, code, "No.")),
        )
    };
    let allocation = fail("/virtualMachines/again$", "AllocationFailed");
    fail("/virtualMachines/never$", "OSProvisioningTimedOut");
    fail(
        "/virtualMachines/broken/extensions/",
        "VMExtensionProvisioningError",
    );
    let stuck = farm
        .subscription
        .inject(When::put("/virtualMachines/stuck$"), Effect::Hold);
    let mut pairs = Vec::new();
    for name in ["again", "never", "broken", "stuck"] {
        pairs.push(farm.worker(name, equipped()).await?);
    }
    farm.held(KIND, "again", "SizeUnavailable").await?;
    farm.held(KIND, "never", "OperationFailed").await?;
    farm.held(KIND, "broken", "BootstrapFailed").await?;
    let (never, broken) = (
        farm.get(KIND, "never").await?,
        farm.get(KIND, "broken").await?,
    );
    assert_eq!(
        (&never["status"]["vmState"], &never["spec"]["providerID"]),
        (&json!("Failed"), &Value::Null)
    );
    assert_eq!(
        condition(&broken, "BootstrapSucceeded")["reason"],
        "BootstrapFailed"
    );
    assert_ne!(broken["status"]["ready"], true);
    assert_eq!(allocation.hits(), 1);

    let first = farm.in_azure(VMS, "again")["properties"]["vmId"].clone();
    allocation.lift();
    farm.poke(KIND, "again").await?;
    farm.ready(KIND, "again").await?;
    assert_eq!(farm.in_azure(VMS, "again")["properties"]["vmId"], first);

    farm.until("a creation that never ends", || stuck.hits() > 0)
        .await?;
    futures::future::try_join_all(pairs.iter().map(|it| farm.remove(it))).await?;
    assert_eq!(farm.extras(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_vm_that_vanished_is_reported_and_not_made_again() -> Result<()> {
    let farm = Farm::new("vm-vanished").await?;
    let pair = farm.worker("web", equipped()).await?;
    farm.ready(KIND, "web").await?;
    farm.subscription.delete(&farm.id(VMS, "web")).unwrap();
    let before = farm.subscription.mutations().len();
    farm.manager.restart().await?;
    farm.held(KIND, "web", "VMDeleted").await?;
    let status = &farm.get(KIND, "web").await?["status"];
    assert_eq!(
        [&status["vmState"], &status["failureReason"]],
        ["Deleted", "UpdateError"]
    );
    assert_ne!(status["ready"], true);
    assert_eq!(farm.calls(before), [""; 0]);
    farm.remove(&pair).await?;
    assert_eq!(farm.extras(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn each_refusal_has_its_reason_and_backs_off() -> Result<()> {
    let farm = Farm::new("vm-refused").await?;
    let locked = farm.worker("locked", json!({})).await?;
    farm.ready(KIND, "locked").await?;
    let azure = &farm.subscription;
    azure.lock(&farm.id(VMS, "locked"), "CanNotDelete");
    azure.set_core_quota(2);
    azure.deny_by_policy(ADDRESSES);
    farm.plane.delete(&locked.infrastructure).await?;
    let cases = [
        ("quota", json!({}), "QuotaExceeded"),
        ("policy", json!({"allocatePublicIP": true}), "PolicyDenied"),
        (
            "unknown",
            json!({"vmSize": "Standard_Z9"}),
            "SizeUnavailable",
        ),
        ("zone", json!({"failureDomain": "4"}), "SizeUnavailable"),
        (
            "small",
            json!({"vmSize": "Standard_A1_v2"}),
            "SizeUnsuitable",
        ),
        (
            "ephemeral",
            json!({"vmSize": "Standard_D2s_v5", "osDisk": {"diffDiskSettings": {"option": "Local"}}}),
            "SizeUnsuitable",
        ),
        (
            "escape",
            json!({"subnetName": "../subnets/demo-node-subnet"}),
            "NotFound",
        ),
    ];
    for (name, spec, _) in &cases {
        farm.worker(name, spec.clone()).await?;
    }
    let cases = cases.map(|(name, _, reason)| (name, reason));
    for (name, reason) in cases.into_iter().chain([("locked", "ResourceLocked")]) {
        farm.held(KIND, name, reason).await?;
        assert_eq!(farm.fault_class(KIND, name).await?, "rejected", "{name}");
    }
    let mut made: Vec<_> = azure
        .all(INTERFACES)
        .iter()
        .map(|it| text(it, "/name").to_owned())
        .collect();
    made.sort();
    assert_eq!(
        made,
        ["locked-nic", "quota-nic"],
        "a size is checked before anything is made"
    );
    farm.at_rest().await?;

    azure.unlock(&farm.id(VMS, "locked"));
    farm.poke(KIND, "locked").await?;
    farm.gone(KIND, "locked").await?;
    // Its interface was made for a size with accelerated networking.
    farm.patch(KIND, "quota", json!({"spec": {"vmSize": "Standard_B2s"}}))
        .await?;
    farm.ready(KIND, "quota").await.map(drop)
}

#[tokio::test]
async fn deletion_needs_nothing_that_may_be_deleted_with_it() -> Result<()> {
    let farm = Farm::new("vm-bereft").await?;
    let (first, second) = (
        farm.worker("a", equipped()).await?,
        farm.worker("b", equipped()).await?,
    );
    farm.ready(KIND, "a").await?;
    farm.ready(KIND, "b").await?;
    for (kind, name) in [
        ("AzureClusterIdentity", IDENTITY),
        ("Secret", IDENTITY_SECRET),
        ("Secret", "a-bootstrap"),
    ] {
        farm.delete(kind, name).await?;
    }
    farm.plane
        .force_delete(&farm.cluster.infrastructure)
        .await?;
    farm.remove(&first).await?;
    let left = farm.extras();
    assert!(
        !left
            .iter()
            .any(|id| id.ends_with("/a") || id.ends_with("/a-nic")),
        "{left:?}"
    );

    farm.subscription
        .delete(&farm.subscription.group_id(CLUSTER))
        .unwrap();
    farm.remove(&second).await?;
    assert_eq!(farm.subscription.all(ROLES), [Value::Null; 0]);
    farm.gone("Secret", IDENTITY_SECRET).await
}
