#[derive(clap::Args)]
pub struct LinkArgs {}

impl LinkArgs {
    pub fn run(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
#[derive(clap::Args)]
pub struct ListArgs {}

impl ListArgs {
    pub fn run(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
#[derive(clap::Args)]
pub struct UnlinkArgs {}

impl UnlinkArgs {
    pub fn run(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
