"""How well found groups agree with true classes, whatever numbers either was given."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import comb

from refimpl.arrays import Indices


def contingency(truth: Indices, found: Indices) -> Indices:
    """How many items are in each class (row) and group (column)."""
    if len(truth) != len(found) or len(truth) == 0:
        raise ValueError(f"there are {len(truth)} true labels and {len(found)} found ones")
    rows, columns = (np.unique_inverse(labels).inverse_indices for labels in (truth, found))
    table = np.zeros((rows.max() + 1, columns.max() + 1), dtype=int)
    np.add.at(table, (rows, columns), 1)
    return table


def accuracy(truth: Indices, found: Indices) -> float:
    """The share of items that are right, under the best pairing of groups with classes."""
    table = contingency(truth, found)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth))


def adjusted_rand_index(truth: Indices, found: Indices) -> float:
    """Hubert and Arabie's agreement on which pairs go together: 1 if perfect, 0 if by chance."""
    table = contingency(truth, found)
    both, in_class, in_group = (comb(n, 2).sum() for n in (table, table.sum(1), table.sum(0)))
    if both == in_class == in_group:
        return 1.0
    by_chance = in_class * in_group / comb(len(truth), 2)
    return float((both - by_chance) / ((in_class + in_group) / 2 - by_chance))
