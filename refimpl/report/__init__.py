"""The pages and videos that show a result to a person."""
