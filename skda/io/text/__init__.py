"""Bytes and lines in, and whole files out."""
