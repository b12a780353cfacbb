"""Random trees that find a row's neighbours: the training rows that share a leaf with it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from course_lib._internal.arrays import Array, Indices
from course_lib.objectives._machinery.quantiles import midpoints

MOST_ROWS = 12_000  # for one tree; each draws its own from a larger table
SHARE_OF_INPUTS = 0.6  # that a split may choose from


@dataclass(frozen=True)
class Tree:
    nodes: Any
    members: Indices  # the training rows, leaf by leaf, and by residual within a leaf
    first: Indices  # for each leaf: its place in `members`, its size, and its mean |residual|
    size: Indices
    spread: Array


@dataclass(frozen=True)
class Forest:
    trees: list[Tree]

    @classmethod
    def grow(
        cls,
        x: Array,
        target: Array,
        residual: Array,
        rows: Indices,
        *,
        trees: int,
        leaf: int,
        rng: np.random.Generator,
    ) -> "Forest":
        """Splits part these rows by `target`, and leave at least `leaf` of them together."""
        state = np.random.RandomState(rng.integers(2**32))
        learner = ExtraTreeRegressor(
            min_samples_leaf=leaf, max_features=_inputs_to_try(x.shape[1]), random_state=state
        )
        rows = rows[np.argsort(residual[rows], kind="stable")].astype(np.int32)
        grown = []
        for _ in range(trees):
            used = rows[rng.random(len(rows)) < MOST_ROWS / len(rows)]
            inputs = _single(x[used])
            with config_context(skip_parameter_validation=True):
                nodes = learner.fit(inputs, target[used], check_input=False).tree_
            leaves = nodes.apply(inputs)
            size = np.bincount(leaves)
            spread = np.bincount(leaves, np.abs(residual[used])) / np.maximum(size, 1)
            members = used[np.argsort(leaves, kind="stable")]
            grown.append(Tree(nodes, members, size.cumsum() - size, size, spread))
        return cls(grown)

    def neighbours(self, x: Array, count: int) -> Indices:
        """So many training rows for each row of x, taken evenly from the trees and each leaf."""
        x, depths, step = _single(x), midpoints(count), len(self.trees)
        found = np.empty((len(x), count), np.intp)
        for index, tree in enumerate(self.trees[:count]):
            leaf = tree.nodes.apply(x)[:, None]
            within = (depths[index::step] * tree.size[leaf]).astype(int)
            found[:, index::step] = tree.members[tree.first[leaf] + within]
        return found

    def spread(self, x: Array) -> Array:
        """The mean size of the neighbours' residuals."""
        x = _single(x)
        return np.mean([tree.spread[tree.nodes.apply(x)] for tree in self.trees], axis=0)


def _inputs_to_try(inputs: int) -> int:
    return min(inputs, max(2, round(SHARE_OF_INPUTS * inputs)))


def _single(x: Array) -> Array:
    return np.ascontiguousarray(x, np.float32)
