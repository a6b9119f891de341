//! The discs of a plane that conditions have searched, so that a move wakes exactly those around it.
//!
//! Each level cuts the plane into twice as many columns and rows as the one before. A disc is filed
//! under its centre, at the finest level whose boxes are wider than its radius.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::TypeId;

use slab::Slab;

use super::extent::Extent;
use crate::conditions::Source;
use crate::space::access::Access;
use crate::space::{Head, Point};
use crate::storage::Map;

const FINEST_LEVEL: i32 = 40;
/// Fewer discs than this are never worth sorting out.
const FEW_DISCS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Disc {
    pub centre: Point,
    pub radius: f64,
    /// The type of the agents that were looked for.
    pub what: TypeId,
}

type BoxKey = (i32, i64, i64);

#[derive(Default)]
pub(super) struct Discs {
    /// A disc's key is the place that its readers have noted.
    all: Slab<Disc>,
    boxes: Map<BoxKey, Vec<u32>>,
    /// How many discs each level has, if any.
    levels: BTreeMap<i32, usize>,
    /// How many were still read when they were last sorted out.
    kept: usize,
}

/// The columns and rows of a level. Boxes are about square, however long the plane.
fn boxes(extent: Extent, level: i32) -> (i64, i64) {
    let width = extent.size.x.max(extent.size.y) / (1u64 << level) as f64;
    (((extent.size.x / width) as i64).max(1), ((extent.size.y / width) as i64).max(1))
}

fn box_of(extent: Extent, level: i32, at: Point) -> BoxKey {
    let (columns, rows) = boxes(extent, level);
    let along = |at: f64, size: f64, count: i64| ((at / size * count as f64) as i64).min(count - 1);
    (level, along(at.x, extent.size.x, columns), along(at.y, extent.size.y, rows))
}

impl Discs {
    /// Notes that the condition under way has searched a disc.
    pub fn read(&mut self, access: Access<'_>, head: &Head, extent: Extent, disc: Disc) {
        if self.all.len() >= 2 * self.kept + FEW_DISCS {
            self.drop_unread(access, head);
        }
        let across = extent.size.x.max(extent.size.y) / (disc.radius + extent.rounding());
        let level = ((across as u64).max(1).ilog2() as i32).min(FINEST_LEVEL);
        let key = self.all.insert(disc) as u32;
        self.boxes.entry(box_of(extent, level, disc.centre)).or_default().push(key);
        *self.levels.entry(level).or_default() += 1;
        access.read_place(head, disc.what, key);
    }

    fn drop_unread(&mut self, access: Access<'_>, head: &Head) {
        let mut being_read = Map::default();
        access.state.reads.each_source(|source| _ = being_read.insert(source, ()));
        let conditions = &mut *access.state.conditions.borrow_mut();
        self.levels.clear();
        self.boxes.retain(|&(level, ..), keys| {
            keys.retain(|&key| {
                let source = Source::Place(head.id.0, self.all[key as usize].what, key);
                let is_read = being_read.contains_key(&source) || conditions.is_read(source);
                if is_read {
                    *self.levels.entry(level).or_default() += 1;
                } else {
                    self.all.remove(key as usize);
                }
                is_read
            });
            !keys.is_empty()
        });
        self.kept = self.all.len();
    }

    /// An agent has come to a point or left it.
    pub fn note_change(
        &mut self,
        access: Access<'_>,
        head: &Head,
        extent: Extent,
        what: TypeId,
        at: Point,
    ) {
        self.levels.retain(|&level, count| {
            let ((columns, rows), (_, x, y)) = (boxes(extent, level), box_of(extent, level, at));
            let around = |at: i64, count: i64| {
                (at - 1..at - 1 + count.min(3)).map(move |at| at.rem_euclid(count))
            };
            for key in around(x, columns).flat_map(|x| around(y, rows).map(move |y| (level, x, y)))
            {
                let Some(keys) = self.boxes.get_mut(&key) else { continue };
                keys.retain(|&key| {
                    let disc = self.all[key as usize];
                    let is_hit =
                        disc.what == what && extent.offset(disc.centre, at).length() <= disc.radius;
                    if is_hit {
                        self.all.remove(key as usize);
                        *count -= 1;
                        access.note_place_changed(head, what, key);
                    }
                    !is_hit
                });
            }
            *count > 0
        });
    }
}
