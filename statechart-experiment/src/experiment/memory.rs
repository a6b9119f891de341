//! Refuses a run whose results would not fit in memory, before it has wasted any time.

use std::fs;
use std::path::Path;

/// What a finished replication takes while it is summarised, and what each of its statistics adds.
const BYTES_PER_REPLICATION: u64 = 200;
const BYTES_PER_STATISTIC: u64 = 24;
/// Any machine has this much, so a small run does not ask the system.
const ALWAYS_FITS: u64 = 64 << 20;

/// Checks that there is room for so many replications, each with so many statistics.
pub(super) fn check(replications: u64, statistics: usize) -> Result<(), String> {
    let bytes = BYTES_PER_REPLICATION + BYTES_PER_STATISTIC * statistics as u64;
    let bytes = replications.saturating_mul(bytes);
    if bytes <= ALWAYS_FITS || can_allocate(bytes) && linux_limits().all(|limit| bytes <= limit) {
        return Ok(());
    }
    Err(format!(
        "{replications} replications in all would need at least {:.1} GB of memory, which is more \
         than this program can have; run fewer and longer ones",
        bytes as f64 / 1e9
    ))
}

/// No page is touched, so this costs only the system call.
fn can_allocate(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve(bytes).is_ok());
    std::hint::black_box(probe);
    is_granted
}

/// The limits of this process's control groups, as a container or Slurm sets them. Linux grants an
/// allocation past these, and kills the process once it is used.
fn linux_limits() -> impl Iterator<Item = u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let folders = Path::new(own).ancestors().map(|group| Path::new("/sys/fs/cgroup").join(group));
    let limit =
        |folder: &Path| fs::read_to_string(folder.join("memory.max")).ok()?.trim().parse().ok();
    folders.filter_map(|folder| limit(&folder)).collect::<Vec<_>>().into_iter()
}
