"""``skda cluster``."""

import click

import skda
from skda.cli import options
from skda.cli.console import note, working_on
from skda.io import check_outputs, iter_token_lists, limits, refuse_columns


@click.command()
@click.argument("text", type=options.FILE)
@click.option(
    "--clusters",
    type=click.IntRange(2, limits.CLUSTERS),
    default=1000,
    metavar="N",
    help="How many.",
)
@click.option(
    "--min-count", type=click.IntRange(1), default=1, metavar="N", help="Leave out rarer words."
)
@options.output("PATHS", required=False)
@options.common
def cluster(text: str, clusters: int, min_count: int, output: str, encoding: str | None) -> None:
    """Find the Brown clusters of TEXT, which has a sentence a line and is split on spaces.

    PATHS has a line for each word, as wcluster writes it: bits TAB word TAB count.
    """
    check_outputs([output], [text])
    refuse_columns(text, "Clusters need a sentence a line.")
    model = skda.BrownClusters(n_clusters=clusters, min_count=min_count)
    with working_on(text):
        model.fit(iter_token_lists(text, encoding))
    note(f"{len(model.paths_):,} words in {len(set(model.paths_.values())):,} clusters")
    model.write_paths(output)
