"""Pool-based active learning: the learner, and the strategies that choose what to translate."""

from pathlib import Path
from pkgutil import iter_modules


def strategy_names() -> list[str]:
    """The built-in strategies. This imports none of them, so that `--help` is quick."""
    modules = iter_modules([str(Path(__file__).parent / "strategies")])
    return [module.name for module in modules]
