"""The checks of the exercises, a module for each chapter. They give hints, not answers."""
