"""Steps of the default preset that are not in Xiang and Gong's paper."""
