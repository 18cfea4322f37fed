"""General statistics, with no video in it: Gaussians, mixtures, HMMs and PCA."""
