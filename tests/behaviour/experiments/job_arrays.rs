//! Tasks of Slurm job arrays find their shards.

use super::program::{Folder, Outcome};

/// One task of the array with these ids.
fn task(folder: &Folder, id: u32, ids: &[u32]) -> Outcome {
    let [id, min, max, count] =
        [id, ids[0], ids[ids.len() - 1], ids.len() as u32].map(|number| number.to_string());
    let variables = [
        ("SLURM_ARRAY_TASK_ID", &*id),
        ("SLURM_ARRAY_TASK_MIN", &min),
        ("SLURM_ARRAY_TASK_MAX", &max),
        ("SLURM_ARRAY_TASK_COUNT", &count),
        ("SLURM_ARRAY_TASK_STEP", "1"),
    ];
    folder.run_with("--out out --resume", &variables)
}

#[test]
fn any_evenly_spaced_array_needs_no_flag() {
    for ids in [&[0, 5, 10][..], &[1, 3, 5, 7], &[4]] {
        let folder = Folder::new();
        for (number, &id) in (1..).zip(ids) {
            task(&folder, id, ids).exits(0, &format!("shard {number}/{}", ids.len()));
        }
        folder.run("--merge out").succeeds();
    }
}

#[test]
fn a_part_of_an_array_that_is_submitted_again_keeps_its_shards() {
    let folder = Folder::new();
    task(&folder, 4, &[0, 1, 2, 3, 4, 5]).exits(0, "shard 5/6");
    task(&folder, 3, &[3]).exits(0, "shard 4/6");
    for id in [0, 1, 2, 5] {
        task(&folder, id, &[0, 1, 2, 5]).exits(0, &format!("shard {}/6", id + 1));
    }
    folder.run("--merge out").succeeds();
    task(&folder, 3, &[1, 3, 5]).exits(0, "shard 4/6 has already finished");
}

#[test]
fn a_task_that_cannot_tell_its_shard_does_not_guess() {
    let folder = Folder::new();
    for id in [1, 2, 8] {
        task(&folder, id, &[1, 2, 8]).exits(2, "give it --shard K/N");
    }
    folder.run("--shard 1/4 --out out").succeeds();
    task(&folder, 3, &[3]).exits(2, "give it --shard K/4");
}
