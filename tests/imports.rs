//! Each folder of a crate imports only those that `ARCHITECTURE.md` lists before it.

use std::fs;
use std::path::{Path, PathBuf};

/// The files that are there to name later folders.
const EXEMPT: [&str; 2] = ["agent/backend.rs", "model/extensions.rs"];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The first column of the first table under a heading.
fn listed_under(heading: &str) -> Vec<&'static str> {
    let (_, section) = include_str!("../ARCHITECTURE.md").split_once(heading).unwrap();
    let table = section.lines().skip_while(|line| !line.starts_with("| `"));
    table.map_while(|row| row.strip_prefix("| `")?.split('`').next()).collect()
}

fn check(name: &str, heading: &str) {
    let (source, order) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src"), listed_under(heading));
    let mut upward = Vec::new();
    for path in files_in(&source).iter().filter(|path| path.extension() == Some("rs".as_ref())) {
        let file = path.strip_prefix(&source).unwrap();
        if file.iter().count() == 1 || EXEMPT.iter().any(|exempt| file == Path::new(exempt)) {
            continue;
        }
        let place = order.iter().position(|folder| file.starts_with(folder));
        let later =
            &order[place.unwrap_or_else(|| panic!("{file:?} is in no listed folder")) + 1..];
        let text = fs::read_to_string(path).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for after_crate in code.flat_map(|line| line.split("crate::").skip(1)) {
            let module =
                after_crate.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
            if later.contains(&module) {
                upward.push(format!("{} imports {module}", file.display()));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_runtime_imports_one_way() {
    check("statechart-runtime", "## The runtime");
}

#[test]
fn experiments_import_one_way() {
    check("statechart-experiment", "## Experiments");
}
