"""Parallel text and word links."""
