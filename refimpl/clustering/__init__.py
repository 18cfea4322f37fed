"""Spectral clustering of sequences."""
