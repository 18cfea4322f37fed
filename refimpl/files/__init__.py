"""Reading and writing clips, models, labels and results."""
