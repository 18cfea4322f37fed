"""Andrade, Blunsden and Fisher's crowd analysis."""
