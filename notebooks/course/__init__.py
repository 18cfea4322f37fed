"""What the chapters share: their displays, their exercises, their story and their build."""
