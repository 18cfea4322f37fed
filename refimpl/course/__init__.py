"""What the chapters share: their displays, their story, and the checks of their exercises."""
