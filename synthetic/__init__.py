"""Generators with ground truth. They import nothing from the code that they test."""
