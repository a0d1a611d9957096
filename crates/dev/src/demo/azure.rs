use anyhow::Result;

pub async fn up() -> Result<()> {
    Ok(())
}

pub fn down() -> Result<()> {
    Ok(())
}
