"""How the benchmarks print: Markdown tables, and a verdict for each target."""


def table(title: str, header: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def verdicts(targets: dict[str, bool]) -> None:
    """Exits with status 1 if any target was missed."""
    print()
    for target, met in targets.items():
        print("met:   " if met else "MISSED:", target)
    raise SystemExit(not all(targets.values()))
