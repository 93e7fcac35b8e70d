"""Containers: from the bytes of a file to its rows as they stand in it."""
