"""`htla corpora`."""

import argparse
import textwrap

import pandas as pd

from htla import datasets
from htla.cli import output
from htla.datasets.storage import search_folders


def execute(arguments: argparse.Namespace) -> None:
    listing = pd.DataFrame(datasets.listing())
    if arguments.format != "table":
        output.show(listing, arguments.format)
        return
    print("Looking in", " and ".join(map(str, search_folders())))
    for family in datasets.FAMILIES.values():
        family_pairs = listing[listing["corpus"] == family.title]
        print(f"\n{family.title}: {family.about}\n  {family.attribution}")
        ready = "Built in" if family.simulated else "On disk"
        for state, on_disk in {ready: True, "To download": False}.items():
            if specs := " ".join(family_pairs["data"][family_pairs["on_disk"] == on_disk]):
                line = f"  {state}: {specs}"
                print(textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False))
