"""What each command takes: its flags, which are also the library's keywords."""

from dataclasses import replace

from htla import settings
from htla.active import strategy_names
from htla.models.methods import EXTRA_METHODS, PAPER_METHODS
from htla.settings import MAX_JOBS, CompletionConfig, LearnerConfig, SimulatorConfig, named
from htla.settings.kinds import Choice, Number, Setting, Switch, titled
from htla.settings.prices import BUDGET, Goal, Prices

_NAMES, _GRID = "str or sequence of str", "sequence of float, or str"
_VALUES = f"Numbers, or a grid: {settings.DEFAULT_GRID} or {settings.PAPER_GRID}."
_PARAMETERS = {name: each.title for name, each in settings.SWEEP_PARAMETERS.items()}

READING: dict[str, Setting] = {
    "encoding": Setting(None, "A file's encoding", "Such as cp1251. It is detected otherwise."),
    "delimiter": Setting(None, "Its delimiter", "One character, or comma, semicolon, tab, bar."),
    "sheet": Setting(None, "A workbook's sheet", "Its title, or several with commas."),
    "columns": Setting(None, "Other column names", "As in source=English,target=German."),
}
LABEL_COLUMNS: dict[str, Setting] = {
    "label_columns": Setting(
        None,
        "A column for each class",
        "As in food,water. They hold 1 and 0, yes and no, or x and nothing.",
        takes=_NAMES,
    )
}
LABELLING = LABEL_COLUMNS | {"several_labels": settings.SEVERAL_LABELS}
DATA: dict[str, Setting] = {
    "data": Setting(
        settings.DEFAULT_DATA,
        "Data",
        "A pair that `htla corpora` lists, which is downloaded if need be, or a table with the "
        "columns source, target, label and perhaps id.",
        takes="str, path-like or DataFrame",
    )
}
CORPUS = SimulatorConfig.settings() | READING | LABELLING
EXECUTION: dict[str, Setting] = {
    **named("seed", "seeds"),
    "jobs": Number(
        1, "Processes", "-1 is one on each core. The results are the same.", low=-1, high=MAX_JOBS
    ),
    "scheduler": Setting(None, "Dask cluster", "Its address. It needs htla[cluster]."),
    "cache": Switch(True, "Cache", "Keeps finished fits on disk, so that a stopped run resumes."),
}

RUN: dict[str, Setting] = {
    **DATA,
    "strategy": Setting(
        settings.DEFAULT_STRATEGIES,
        "Strategies",
        f"Any of {', '.join(strategy_names())}. Design is ours, and mmd is the rule of Zhou et al. "
        "(2016). Labels buys random target labels, and no translation.",
        takes="str, callable, object or a sequence of them",
    ),
    **named("k", "rounds"),
    **LearnerConfig.settings(),
    "lexicon": Setting(
        None,
        "Who translates single words",
        "A file of word pairs, gatitos, gatitos:CODE, or aligned, which flatters the method. By "
        "default the simulator's own list, or GATITOS if it has the language.",
        takes="str or path-like",
    ),
    **Prices.settings(),
    **CORPUS,
    **EXECUTION,
    "cache": replace(EXECUTION["cache"], default=False),
}
PRESENTING: dict[str, Setting] = {  # What `run` takes for its sentences and files.
    **Goal.settings(),
    "metric": Choice(
        None, "Measure", "By default, the corpus's own.", titles=titled("accuracy", "macro_f1")
    ),
    "axis": Choice(
        "pairs",
        "Horizontal axis",
        "Of the rounds' chart in a file.",
        titles=titled("pairs", "cost"),
    ),
}
COMPARE: dict[str, Setting] = {
    **DATA,
    "method": Setting(
        settings.DEFAULT_METHODS,
        "Methods",
        f"The paper's {', '.join(PAPER_METHODS)}, and our {', '.join(EXTRA_METHODS)}.",
        takes=_NAMES,
    ),
    "pairs": Setting(
        "50,200,all", "Numbers of pairs", "All is the whole pool.", takes="int, str or sequence"
    ),
    **named("tuning"),
    **CompletionConfig.settings(),
    **CORPUS,
    **EXECUTION,
}
SWEEP: dict[str, Setting] = {
    **DATA,
    "param": Choice(
        ...,
        "Parameter",
        "What to vary. With k our strategy buys the pairs, and otherwise they are drawn by lot.",
        titles=_PARAMETERS,
    ),
    "values": Setting(settings.DEFAULT_GRID, "Its values", _VALUES, takes=_GRID),
    "versus": Choice(None, "A second parameter", "Every combination is tried.", titles=_PARAMETERS),
    "versus_values": Setting(settings.DEFAULT_GRID, "Its values", _VALUES, takes=_GRID),
    "pairs": Setting(settings.SWEEP_PAIRS, "Pairs", "A number, or all.", takes='int or "all"'),
    **CompletionConfig.settings(),
    **CORPUS,
    **EXECUTION,
}
TASKS = Number(
    settings.TEST_TASKS, "Test tasks", "In all, divided among the seeds.", low=1, high=100_000
)
PROJECT: dict[str, Setting] = {  # Beside the learner's settings.
    "strategy": Setting(
        settings.PROJECT_STRATEGY,
        "Strategy",
        "As for `htla run`. Mixed starts with single words, and design buys only documents.",
    ),
    "table_labels": Choice(
        settings.PROJECT_TABLE_LABELS,
        "Target labels that come with the documents",
        " ".join(f"{name}: {use.lower()}." for name, use in settings.TABLE_LABELS.items()),
        titles=settings.TABLE_LABELS,
    ),
    "offer_labelled": Switch(False, "Labelled documents", "Lets them be translated too."),
    **Prices.settings(),
    "budget": BUDGET,
}
CHANGEABLE = PROJECT | named("class_shares", "recall", "term_price", "encoder")
CHANGEABLE["several_labels"] = settings.SEVERAL_LABELS
