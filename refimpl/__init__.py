"""Unsupervised video anomaly detection in NumPy, written to be read beside the papers."""
