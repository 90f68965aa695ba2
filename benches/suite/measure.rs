//! Running commands side by side, and printing their ratio.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::Options;

pub struct Bench<'o> {
    pub options: &'o Options,
    scratch: tempfile::TempDir,
}

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    pub mebibytes: f64,
}

/// What the ratio of the first cost to the second should be.
#[derive(Clone, Copy)]
pub enum Target {
    Within(f64),
    /// The second takes at least this many times as long.
    Faster(f64),
    /// As `Faster`, and in half the memory.
    Leaner(f64),
    /// As `Within`, in memory too.
    Scales(f64),
    None,
}

/// A command, and the file that is its standard input.
pub struct Job(pub Command, pub Option<PathBuf>);

impl From<Command> for Job {
    fn from(command: Command) -> Self {
        Self(command, None)
    }
}

pub fn command(program: impl AsRef<OsStr>, folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).args(args);
    command
}

pub fn testdelta(folder: &Path, args: &[&str]) -> Command {
    command(env!("CARGO_BIN_EXE_testdelta"), folder, args)
}

/// What a command prints. Exit status 1 only says that there were findings.
pub fn output(mut command: Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    ensure!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn median(costs: &[Cost]) -> Cost {
    let middle = |value: fn(&Cost) -> f64| {
        let mut values: Vec<f64> = costs.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
    };
    Cost { seconds: middle(|cost| cost.seconds), mebibytes: middle(|cost| cost.mebibytes) }
}

impl<'o> Bench<'o> {
    pub fn new(options: &'o Options) -> Result<Self> {
        println!("| Input | Work | Time, memory | Against | Ratio | Target |\n|---|---|--:|--:|--:|---|");
        Ok(Self { options, scratch: tempfile::tempdir()? })
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn wants(&self, work: &str) -> bool {
        self.options.only.split('|').any(|text| work.contains(text))
    }

    /// Times the two in turn, so that both meet the same machine, and prints their medians.
    pub fn race(
        &self,
        input: &str,
        work: &str,
        target: Target,
        ours: impl Into<Job>,
        theirs: impl Into<Job>,
    ) -> Result<()> {
        if self.wants(work) {
            let [ours, theirs] = self.costs([ours.into(), theirs.into()], self.options.runs)?;
            print_row(input, work, target, ours, theirs);
        }
        Ok(())
    }

    /// The median cost of each job, after one run that warms the caches.
    pub fn costs<const N: usize>(&self, mut jobs: [Job; N], runs: usize) -> Result<[Cost; N]> {
        let mut costs = [const { Vec::new() }; N];
        for _ in 0..=runs {
            for (job, costs) in jobs.iter_mut().zip(&mut costs) {
                costs.push(job.run()?);
            }
        }
        Ok(costs.map(|costs| median(&costs[1..])))
    }
}

pub fn print_row(input: &str, work: &str, target: Target, ours: Cost, theirs: Cost) {
    let shown = |cost: Cost| format!("{:.0} ms, {:.0} MiB", cost.seconds * 1e3, cost.mebibytes);
    let verdict = |is_met: bool| if is_met { "met" } else { "MISSED" };
    let (time, memory) = (ours.seconds / theirs.seconds, ours.mebibytes / theirs.mebibytes);
    let (plain, speed) = (format!("{time:.2}"), format!("{:.1} times as fast", 1.0 / time));
    let (ratio, target) = match target {
        Target::Within(most) => (plain, format!("at most {most}: {}", verdict(time <= most))),
        Target::Scales(most) => {
            (format!("{plain}; memory {memory:.2}"), format!("at most {most}: {}", verdict(time.max(memory) <= most)))
        }
        Target::Faster(least) => (speed, format!("{least}: {}", verdict(1.0 / time >= least))),
        Target::Leaner(least) => (
            format!("{speed}; memory {memory:.2}"),
            format!("{least}; 0.5: {}", verdict(1.0 / time >= least && memory <= 0.5)),
        ),
        Target::None => (plain, String::new()),
    };
    println!("| {input} | {work} | {} | {} | {ratio} | {target} |", shown(ours), shown(theirs));
}

impl Job {
    pub fn run(&mut self) -> Result<Cost> {
        let Self(command, input) = self;
        let input = input.as_ref().map(std::fs::File::open).transpose()?.map_or(Stdio::null(), Stdio::from);
        let started = Instant::now();
        let child = command
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("{command:?}"))?;
        let (status, mebibytes) = wait(child)?;
        let seconds = started.elapsed().as_secs_f64();
        ensure!(matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
        Ok(Cost { seconds, mebibytes })
    }
}

/// The exit status and the peak resident memory, which counts the pages of git's packs that were read.
#[cfg(unix)]
fn wait(child: std::process::Child) -> Result<(std::process::ExitStatus, f64)> {
    use std::os::unix::process::ExitStatusExt;
    // SAFETY: `rusage` is plain numbers, and `wait4` only writes to the two places that it is given.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    ensure!(
        unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } > 0,
        std::io::Error::last_os_error()
    );
    let per_mebibyte = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    Ok((std::process::ExitStatus::from_raw(status), usage.ru_maxrss as f64 / f64::from(per_mebibyte)))
}

#[cfg(not(unix))]
fn wait(mut child: std::process::Child) -> Result<(std::process::ExitStatus, f64)> {
    Ok((child.wait()?, f64::NAN))
}
