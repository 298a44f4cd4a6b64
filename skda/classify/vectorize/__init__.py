"""From strings to sparse matrices."""
