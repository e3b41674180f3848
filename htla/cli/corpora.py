"""List the corpora that are available, and those that are on disk."""

import argparse
import textwrap

import pandas as pd

from htla import datasets
from htla.cli import shared
from htla.datasets.storage import search_folders


def configure(parser: shared.Parser) -> None:
    shared.add_format(parser)


def execute(arguments: argparse.Namespace) -> None:
    listing = pd.DataFrame(datasets.listing())
    if arguments.format != "table":
        shared.show(listing, arguments.format)
        return
    print("Looking in", " and ".join(map(str, search_folders())))
    for family in datasets.FAMILIES.values():
        own = listing[listing["corpus"] == family.title]
        print(f"\n{family.title}: {family.about}\n  {family.attribution}")
        ready = "Built in" if family.simulated else "On disk"
        for state, pairs in {
            ready: own[own["on_disk"]],
            "To download": own[~own["on_disk"]],
        }.items():
            if len(pairs):
                line = f"  {state}: {' '.join(pairs['data'])}"
                print(textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False))
