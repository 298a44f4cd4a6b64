"""``skda evaluate``."""

from skda.cli.evaluate.command import evaluate

__all__ = ["evaluate"]
