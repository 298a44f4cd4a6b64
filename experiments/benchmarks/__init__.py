"""Speed beside peers: one module a subject, each with a ``main``."""
