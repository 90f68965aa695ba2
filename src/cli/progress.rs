//! A sign of life on a terminal, once work has taken long enough to need one.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

const QUIET_FOR: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Spins on standard error until it is dropped, and leaves nothing behind.
pub struct Spinner(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Spinner {
    pub fn start(activity: &'static str) -> Self {
        Self(stderr().is_terminal().then(|| {
            let (stop, stopped) = mpsc::channel();
            let spin = move || {
                let (started, bar, mut wait) = (Instant::now(), ProgressBar::new_spinner(), QUIET_FOR);
                while stopped.recv_timeout(std::mem::replace(&mut wait, TICK)) == Err(RecvTimeoutError::Timeout) {
                    bar.set_message(format!("{activity} ({:.1} s)", started.elapsed().as_secs_f32()));
                    bar.tick();
                }
                bar.finish_and_clear();
            };
            (stop, std::thread::spawn(spin))
        }))
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
