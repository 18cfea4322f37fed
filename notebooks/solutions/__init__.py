"""The solutions of the exercises, a module for each chapter."""
