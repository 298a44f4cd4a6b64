"""The ``skda`` command. It parses, reads, calls the library and prints.

Commands import numpy, scikit-learn and numba only when they run, so that help is instant.
"""

import click

import skda
from skda.cli.classifier.train import classifier
from skda.cli.cluster import cluster
from skda.cli.console import FriendlyGroup
from skda.cli.denoise import denoise
from skda.cli.evaluate import evaluate
from skda.cli.parallel import align, project
from skda.cli.predict import predict
from skda.cli.report import report
from skda.cli.select import select
from skda.cli.tagger.train import tagger

__all__ = ["main"]

train = click.Group(
    "train", [classifier, tagger], help="Train a classifier or a tagger for the target domain."
)


@click.group(
    cls=FriendlyGroup,
    commands=[train, predict, evaluate, report, select, cluster, align, project, denoise],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(skda.__version__, prog_name="skda")
def main() -> None:
    """Text classifiers and taggers for a domain or language that has no labels.

    Any file may be gzipped, and - is standard input or output.
    """
