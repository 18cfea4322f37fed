"""Spectral clustering of sequences. `pipeline` puts the other modules together."""

from refimpl.clustering.pipeline import DEFAULT, PUBLISHED, Clustering, Settings, cluster_sequences

__all__ = ["DEFAULT", "PUBLISHED", "Clustering", "Settings", "cluster_sequences"]
