"""Sort patterns into routes, and tell the common routes from the rare. This is not in the paper.

Among a few dozen patterns, counting is not enough: by chance a normal route occurs twice, and an
anomaly three times. But normal routes often share a path with another, as what goes in comes out
again. Ten of the twelve in Xiang and Gong's Tables I and IV do. So a route is common if

    it has enough patterns by itself,
    or it has enough together with its counterpart, and is not a mere fraction of that.

The last condition keeps a few who go the wrong way from becoming a class.

    distances, paths   (N, N)   between N patterns: `route_distances` and `path_distances`
    members            (K, N)   whether route k holds pattern n
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import centroid, fcluster
from scipy.spatial.distance import squareform

from refimpl.arrays import Array, Indices, Mask
from refimpl.behaviour import chains
from refimpl.behaviour.additions.rarity import RARE, renumbered
from refimpl.clustering import self_tuning, spectral

OUTSET = 4  # frames, whose mean is where a pattern began
BUSY = 0.75  # a route is busy if this share of the patterns is on routes that are no busier
FEWEST = 2  # patterns; one alone is nobody's counterpart
FEWEST_TO_JUDGE = 6  # on a smaller route, the rest are too few to say what is usual


@dataclass(frozen=True)
class Traffic:
    """Weights follow the columns of an outline, and distances are in its units."""

    route_weights: tuple[float, ...] = (1.0, 1.5, 3.0, 0.0, 4.0, 0.0)
    path_weights: tuple[float, ...] = (1.0, 1.5, 1.0, 0.0, 1.3, 0.0)  # where, more than what
    travel_weight: float = 0.7  # of the way from the outset, which tells a route from its reverse
    same_route: float = 30.0  # groups are joined while their means are nearer than this
    close: float = 21.0  # two patterns are close within this
    share_alone: float = 0.09  # of all the patterns
    of_busy: float = 0.65  # or of a busy route's, which is less if there are many routes
    share_together: float = 0.14  # of all the patterns
    imbalance: float = 4.0  # the most patterns that a counterpart may have for each of a route's
    neighbour_share: float = 0.05  # a pattern's reach takes in this share of the others
    stray: float = 10.0  # it strays if its reach is this much longer than is usual on its route


def route_distances(patterns: Sequence[Array], traffic: Traffic) -> Array:
    """(N, N): how differently patterns of outlines go."""
    travels = [each[:, :2] - each[:OUTSET, :2].mean(axis=0) for each in patterns]
    return chains.distances(
        [
            np.hstack([pattern * traffic.route_weights, travel * traffic.travel_weight])
            for pattern, travel in zip(patterns, travels, strict=True)
        ]
    )


def path_distances(patterns: Sequence[Array], traffic: Traffic) -> Array:
    """(N, N): how far apart they go, in whichever direction fits better."""
    paths = [pattern * traffic.path_weights for pattern in patterns]
    return np.minimum(chains.distances(paths), chains.distances(paths, direction=-1))


def between_means(distances: Array, members: Mask) -> Array:
    """(K, K): the squared distances between the means of groups."""
    averaging = members / members.sum(axis=1, keepdims=True)
    squares = averaging @ distances**2 @ averaging.T
    return squares - (squares.diagonal() + squares.diagonal()[:, None]) / 2


def counterpart_sizes(paths: Array, members: Mask) -> Indices:
    """(K,): the size of each route's counterpart, or 0 if it has none.

    A route pulls on another with its size over their squared distance. Two that pull hardest on
    each other are counterparts.
    """
    sizes = members.sum(axis=1)
    eligible = (sizes >= FEWEST) & (sizes[:, None] >= FEWEST) & ~np.eye(len(sizes), dtype=bool)
    choices = np.where(eligible, between_means(paths, members) / sizes, np.inf).argmin(axis=1)
    mutual = eligible.any(axis=1) & (choices[choices] == np.arange(len(sizes)))
    return np.where(mutual, sizes[choices], 0)


def common_alone(distances: Array, members: Mask, traffic: Traffic) -> Mask:
    """(K,): the routes that have a fair share of the patterns, or nearly as many as a busy one.

    A heap of different anomalies can be large, so only patterns that are close count.
    """
    close = distances < traffic.close
    counts = np.array([close[each][:, each].sum(axis=1).mean() for each in members])
    busy = np.quantile(counts.repeat(members.sum(axis=1)), BUSY)
    nearly_busy = (counts >= traffic.of_busy * busy) | (counts >= busy - 1)  # 1 against 2 is chance
    return nearly_busy | (counts >= traffic.share_alone * len(distances))


def common_together(paths: Array, members: Mask, traffic: Traffic) -> Mask:
    """(K,): the routes that have a fair share with their counterpart, and a fair part of that."""
    sizes, others = members.sum(axis=1), counterpart_sizes(paths, members)
    balanced = (others > 0) & (others <= traffic.imbalance * sizes)
    return balanced & (sizes + others >= traffic.share_together * len(paths))


def reaches(distances: Array, traffic: Traffic) -> Array:
    """(N,): how far each pattern must look to find a few others."""
    return self_tuning.local_scales(
        distances, max(1, round(traffic.neighbour_share * len(distances)))
    )


def strays(distances: Array, members: Mask, traffic: Traffic) -> Mask:
    """(N,): the patterns that hang on the edge of a route, such as two people who walk as one."""
    reach = reaches(distances, traffic)
    usual = [
        np.median(reach[each]) if each.sum() >= FEWEST_TO_JUDGE else np.inf for each in members
    ]
    return reach > np.array(usual)[members.argmax(axis=0)] + traffic.stray


def common_routes(patterns: Sequence[Array], traffic: Traffic) -> Indices:
    """The route of each (T, 6) pattern of outlines, the busiest first, or else RARE."""
    distances, paths = route_distances(patterns, traffic), path_distances(patterns, traffic)
    # Where most patterns have few that are close, as in a busy scene, "close" must mean less.
    distances /= max(1, float(np.median(reaches(distances, traffic))) / traffic.close)
    tree = centroid(squareform(distances, checks=False))
    labels = spectral.by_size(fcluster(tree, traffic.same_route, "distance"))
    members = labels == np.arange(labels.max() + 1)[:, None]
    common = common_alone(distances, members, traffic) | common_together(paths, members, traffic)
    return renumbered(np.where(common[labels] & ~strays(distances, members, traffic), labels, RARE))
