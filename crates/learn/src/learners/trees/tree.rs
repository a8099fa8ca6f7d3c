//! Fitted trees, and the walk through them.

use crate::error::{finite, intact};
use crate::numeric::vector::add_scaled;
use crate::{Matrix, Result};

/// Trees walked in step, so that their loads overlap and no branch depends on the data.
const ABREAST: usize = 8;

/// A leaf is a node that sends every row back to itself.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub threshold: f64,
    pub column: u32,
    /// Where rows up to the threshold go. The others go to the node after it.
    pub left: u32,
    /// For a leaf, the index of its values.
    pub values: u32,
    /// How much its split lowered the error in training. A model file does not keep this.
    pub fall: f32,
}

impl Node {
    pub fn branch(column: usize, threshold: f64, left: usize) -> Self {
        Self { threshold, column: column as u32, left: left as u32, values: 0, fall: 0.0 }
    }

    pub fn leaf(place: usize, values: usize) -> Self {
        Self { threshold: f64::INFINITY, column: 0, left: place as u32, values: values as u32, fall: 0.0 }
    }

    pub fn is_leaf(&self) -> bool {
        self.threshold == f64::INFINITY
    }
}

/// The nodes, with the root first and children after their parents.
#[derive(Clone, Debug)]
pub(super) struct Tree(pub Vec<Node>);

/// A tree with the values of its leaves, one row each.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub tree: Tree,
    /// A leaf whose index is below this holds that class alone, and needs no row. Rows are numbered on from here.
    pub classes: usize,
    pub values: Matrix,
}

impl Member {
    /// How much the splits on each column lowered the error.
    pub fn falls(&self, columns: usize) -> Vec<f64> {
        let mut falls = vec![0.0; columns];
        self.tree.0.iter().for_each(|node| falls[node.column as usize] += f64::from(node.fall));
        falls
    }

    pub fn check(&self, columns: usize, width: usize) -> Result<()> {
        let Tree(nodes) = &self.tree;
        let sound = |(place, node): (usize, &Node)| {
            let left = node.left as usize;
            let branch = place < left && left + 1 < nodes.len() && (node.column as usize) < columns;
            if node.is_leaf() {
                left == place && (node.values as usize) < self.classes + self.values.rows()
            } else {
                branch
            }
        };
        intact(
            !nodes.is_empty() && self.values.cols() == width && nodes.iter().enumerate().all(sound),
            "a tree's nodes",
        )?;
        let thresholds = nodes.iter().filter(|node| !node.is_leaf()).map(|node| &node.threshold);
        finite(thresholds.chain(self.values.as_slice()), "a tree")
    }
}

/// Adds the members' leaf values to each row of `sums`, in order. Members with one value take the columns in turn.
pub(super) fn add_leaves(members: &[Member], x: &Matrix, sums: &mut Matrix) {
    let outputs = sums.cols();
    for (chunk, members) in members.chunks(ABREAST).enumerate() {
        let trees: [&[Node]; ABREAST] = std::array::from_fn(|index| &members[index % members.len()].tree.0[..]);
        let columns: [usize; ABREAST] =
            std::array::from_fn(|index| (chunk * ABREAST + index) * members[0].values.cols() % outputs);
        for (row, sums) in x.iter_rows().zip(sums.iter_rows_mut()) {
            let mut places = [0; ABREAST];
            let mut moved = true;
            while moved {
                moved = false;
                for (place, nodes) in places.iter_mut().zip(trees) {
                    let node = &nodes[*place];
                    let next = node.left as usize + usize::from(row[node.column as usize] > node.threshold);
                    moved |= next != *place;
                    *place = next;
                }
            }
            for ((member, place), column) in members.iter().zip(places).zip(columns) {
                let index = member.tree.0[place].values as usize;
                match index.checked_sub(member.classes) {
                    Some(row) => add_scaled(&mut sums[column..], 1.0, member.values.row(row)),
                    None => sums[column + index] += 1.0,
                }
            }
        }
    }
}
