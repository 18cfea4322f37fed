"""Spectral clustering of sequences. `pipeline` puts the other modules together."""

from refimpl.clustering.additions.precomputed import cluster_distances
from refimpl.clustering.pipeline import DEFAULT, PUBLISHED, Clustering, Settings, cluster_sequences

__all__ = [
    "DEFAULT",
    "PUBLISHED",
    "Clustering",
    "Settings",
    "cluster_distances",
    "cluster_sequences",
]
