"""How the target is written, and labelled text rewritten to match."""
