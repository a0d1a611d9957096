use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_fake_azure::Application;
use p12_keystore::{Certificate, KeyStore, KeyStoreEntry, PrivateKey, PrivateKeyChain};
use rcgen::{CertificateParams, KeyPair, PKCS_RSA_SHA256};

use super::*;

impl Rig {
    fn register(&self, proof: capstan_fake_azure::Proof) {
        let application = Application {
            tenant: self.login.tenant.clone(),
            proof,
            lifetime: Duration::from_secs(3600),
        };
        self.azure.entra().register(&self.login.client, application);
    }
}

#[tokio::test]
async fn a_token_serves_one_secret_and_is_fetched_once() -> Result<()> {
    let rig = Rig::new().await?;
    let Login {
        tenant,
        client,
        secret,
    } = &rig.login;
    let typed = |text: &str| format!("\u{feff}{}\r\n", text.to_uppercase());
    let proof = Proof::secret(format!("{secret}\n").as_bytes());
    let credentials = Credentials::new(&rig.environment, &typed(tenant), &typed(client), proof);
    let arm = rig
        .connect_as(&typed(rig.subscription.id()), credentials)
        .await?;
    let group = arm.group(GROUP);
    futures::future::try_join_all((0..10).map(|_| arm.get(&group))).await?;
    assert_eq!(rig.azure.entra().requests(client), 1);

    let other = rig.connect_with(Proof::Secret("another".into())).await;
    assert_eq!(verdict(other), "denied CredentialsRefused");
    rig.register(capstan_fake_azure::Proof::Secret("another".into()));
    rig.connect_with(Proof::Secret("another".into())).await?;
    Ok(())
}

#[tokio::test]
async fn a_wrong_subscription_fails_the_connection() -> Result<()> {
    let rig = Rig::new().await?;
    let credentials = rig.connect().await?.account().credentials.clone();
    for (subscription, expected) in [
        (
            "00000000-0000-0000-0000-000000000000",
            "denied CredentialsRefused",
        ),
        ("Pay-As-You-Go", "rejected InvalidSubscription"),
    ] {
        let connected = rig.connect_as(subscription, credentials.clone()).await;
        assert_eq!(verdict(connected), expected);
    }
    Ok(())
}

#[tokio::test]
async fn each_cloud_gets_a_token_for_its_own_audience() -> Result<()> {
    let mut rig = Rig::new().await?;
    rig.environment.audience = Environment::named("AzureChinaCloud")?.audience;
    rig.connect().await?;
    let issued = rig.azure.entra().resources(&rig.login.client);
    assert_eq!(issued, ["https://management.core.chinacloudapi.cn"]);
    Ok(())
}

#[tokio::test]
async fn a_certificate_works_in_each_form() -> Result<()> {
    let rig = Rig::new().await?;
    let key = KeyPair::generate_for(&PKCS_RSA_SHA256)?;
    let certificate = CertificateParams::new(["client".into()])?.self_signed(&key)?;
    rig.register(capstan_fake_azure::Proof::Certificate {
        certificate: certificate.der().to_vec(),
        public_key: key.public_key_raw().to_vec(),
    });
    let pkcs12 = |password| -> Result<Vec<u8>> {
        let own = [Certificate::from_der(certificate.der())?];
        let chain = PrivateKeyChain::new(vec![1], PrivateKey::from_der(&key.serialize_der())?, own);
        let mut store = KeyStore::new();
        store.add_entry("client", KeyStoreEntry::PrivateKeyChain(chain));
        Ok(store
            .writer(password)
            .encryption_iterations(2)
            .mac_iterations(2)
            .write()?)
    };
    let issuer = CertificateParams::new(["issuer".into()])?.self_signed(&KeyPair::generate()?)?;
    let pem = format!(
        "\u{feff}{}{}{}",
        issuer.pem(),
        key.serialize_pem(),
        certificate.pem()
    );
    let encoded = BASE64_STANDARD.encode(pkcs12("")?);
    for (stored, expected) in [
        (pem.replace('\n', "\r\n").into_bytes(), "no fault"),
        (pkcs12("")?, "no fault"),
        (format!("{encoded}\n").into_bytes(), "no fault"),
        (pkcs12("password")?, "rejected InvalidCredentials"),
        (
            certificate.pem().into_bytes(),
            "rejected InvalidCredentials",
        ),
    ] {
        assert_eq!(
            verdict(rig.connect_with(Proof::Certificate(stored)).await),
            expected
        );
    }

    let Login { tenant, client, .. } = &rig.login;
    let folder = Site::shared().await?.provider.plane().dir();
    let path = folder.join(client).display().to_string();
    let file = json!({
        "client_id": client, "tenant_id": tenant, "client_secret": encoded,
        "authentication_endpoint": format!("{}/", rig.azure.url()),
    });
    std::fs::write(&path, file.to_string())?;
    let credentials = Credentials::from_file(&rig.environment, &path).await?;
    rig.connect_as(rig.subscription.id(), credentials).await?;

    std::fs::write(&path, "not for your eyes")?;
    for path in [path, folder.display().to_string()] {
        let read = Credentials::from_file(&rig.environment, &path).await;
        assert!(!format!("{:?}", read.as_ref().err()).contains("eyes"));
        assert_eq!(verdict(read), "rejected InvalidCredentials");
    }
    Ok(())
}
