"""Each command of the command line as a plain Python call."""
