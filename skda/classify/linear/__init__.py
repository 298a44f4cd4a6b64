"""Linear classifiers over sparse rows."""
