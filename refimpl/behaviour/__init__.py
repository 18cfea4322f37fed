"""Xiang and Gong's behaviour profiling."""
