"""Every command and its flags. It imports no library, so that `--help` is quick."""

import argparse
from collections.abc import Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from htla import settings as config
from htla.errors import InputError
from htla.settings import CompletionConfig, ExperimentConfig, LearnerConfig, SimulatorConfig

FORMATS = "table", "csv", "json"
_MODULES = {"project": "project", "corpora": "corpora", "export": "corpora"}
_DATA = "a pair that `htla corpora` lists, or the path of a table"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def add_options(self, names: Iterable[str]) -> None:
        """A flag for each of these options of `htla.settings`."""
        for name in names:
            option = config.ALL_OPTIONS[name]
            default = option.unset if option.default is None else option.default
            about = f"{option.title}. {option.help}"
            self.add_argument(
                f"--{name.replace('_', '-')}",
                default=option.default,
                help=about if default is False else f"{about} Default: {default}.",
                **_value_type(option),
            )

    def add_names(self, flag: str, default: Iterable[str], others: str = "") -> None:
        about = f"with commas (%(default)s){others and '. Others: '}{others}"
        self.add_argument(flag, default=",".join(default), help=about)

    def add_data(self) -> None:
        self.add_argument("--data", default=config.DEFAULT_DATA, help=f"{_DATA} (%(default)s)")
        self.add_read_options()
        self.add_options(SimulatorConfig.options())

    def add_read_options(self) -> None:
        group = self.add_argument_group("for a file that leaves these open")
        group.add_argument("--encoding", help="such as cp1251 or shift_jis")
        group.add_argument("--delimiter", help="one character, or comma, semicolon, tab, bar")
        group.add_argument(
            "--sheet", help="the title of a workbook's sheet, or several with commas"
        )
        group.add_argument("--columns", help="other names, as in source=English,target=German")

    def add_class_shares(self) -> None:
        self.add_argument(
            "--class-shares",
            metavar="SHARES",
            help="the target's, if you know them, as in a=0.7,b=0.3. Other classes divide the rest",
        )

    def add_format(self) -> None:
        self.add_argument("--format", choices=FORMATS, default="table")

    def add_execution(self, *, cache: bool = True) -> None:
        """The flags of every command that runs an experiment."""
        self.add_options(["seed", "seeds"])
        self.add_argument(
            "--jobs", type=int, default=1, metavar="N", help="processes to use; -1 is all cores (1)"
        )
        self.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster to compute on")
        self.add_argument(
            "--cache",
            action=argparse.BooleanOptionalAction,
            default=cache,
            help=f"keep results on disk, to resume a stopped run ({'on' if cache else 'off'})",
        )
        self.add_format()


class _InPlaceOf(argparse.Action):
    """Stores a flag that stands in for the required one in `const`."""

    def __call__(self, _: object, namespace: object, value: object, *flag: object) -> None:
        self.const.required = False
        setattr(namespace, self.dest, value)


def _value_type(option: config.Option) -> dict[str, Any]:
    if option.default is False:
        return {"action": "store_true"}
    if option.choices:
        return {"choices": option.choices}
    if option.whole:
        return {"type": int, "metavar": "N"}
    optional = option.default is None
    return {"type": partial(_number_or, option.unset) if optional else float, "metavar": "X"}


def _number_or(word: str, text: str) -> float | None:
    try:
        return None if text == word else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor {word}") from None


def build_parser() -> Parser:
    """The parser. Its `module` and `command` name the function that executes the command."""
    parser = Parser(
        prog="htla",
        description="Cross-language text classification when translations cost money. "
        "With no command, it opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"htla {version('htla')}")
    parser.add_argument("--host", default="127.0.0.1", help="the address to serve on (loopback)")
    parser.add_argument("--port", type=int, help="the port to serve on (8501, or the next free)")
    parser.add_argument("--data", dest="opening", metavar="DATA", help=f"what to open on: {_DATA}")
    parser.add_argument(
        "--prepare",
        action="store_true",
        help="compute the opening, the lessons and the slides, and exit",
    )
    parser.add_read_options()
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]", dest="command")
    parser.set_defaults(module="dashboard")
    for name, (add_flags, about) in _COMMANDS.items():
        command = commands.add_parser(name, help=about, description=about)
        command.set_defaults(module=_MODULES.get(name, "experiments"))
        add_flags(command)
    return parser


def _project(parser: Parser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)

    def action(name: str, about: str, *, reads: bool = False, writes: bool = False) -> Parser:
        command: Parser = actions.add_parser(name, help=about, description=about)
        command.add_argument("path", type=Path, metavar="PATH", help="the project's file")
        if writes:
            about = "a .csv, .tsv, .xlsx or .jsonl file to write (standard output)"
            command.add_argument("--out", type=Path, metavar="FILE", help=about)
            command.add_argument("--format", choices=FORMATS, default="csv", help="without --out")
        if reads:
            command.add_read_options()
        return command

    def add_files(command: Parser, **more: Any) -> None:
        sides = {"source": "documents with their labels", "target": "documents to be labelled"}
        for side, about in sides.items():
            command.add_argument(f"--{side}", type=Path, metavar="FILE", help=about, **more)

    def add_label_settings(command: Parser, default: str | None) -> None:
        command.add_class_shares()
        uses = "; ".join(f"{name}: {use.lower()}" for name, use in config.TABLE_LABELS.items())
        about = f"the use of target labels that come with the documents. {uses}"
        command.add_argument(
            "--table-labels", choices=config.TABLE_LABELS, default=default, help=about
        )

    def add_glossary(command: Parser) -> None:
        about = "word pairs that you own already: two columns, or a table with source and target"
        command.add_argument("--glossary", type=Path, metavar="FILE", help=about)

    def add_new_class(command: Parser) -> None:
        about = "accept this label as a new class; may be repeated"
        command.add_argument("--new-class", action="append", default=[], metavar="NAME", help=about)

    new = action(
        "new", "Make a project from two files, or one table. It never overwrites.", reads=True
    )
    new.usage = "%(prog)s PATH (--source FILE --target FILE | --data TABLE) [options]"
    about = "one table with both languages"
    data = new.add_argument("--data", type=Path, required=True, metavar="TABLE", help=about)
    add_files(new, action=_InPlaceOf, const=data)
    add_label_settings(new, "score")
    new.add_argument(
        "--strategy",
        default=config.PROJECT_STRATEGY,
        help="as for `htla run`. We recommend mixed, which starts with single words (%(default)s)",
    )
    add_glossary(new)
    new.add_argument(
        "--offer-labelled", action="store_true", help="let labelled documents be translated too"
    )
    new.add_options(["seed", *config.PROJECT_OPTIONS, "term_price"])
    action("next", "Write the documents or words to translate next.", writes=True).add_argument(
        "--k", type=int, metavar="N", help=f"how many (as last time, or {ExperimentConfig.k})"
    )
    action(
        "label", "Write a random sample of target documents to label.", writes=True
    ).add_argument(
        "--k", type=int, metavar="N", help=f"how many (those still open, or {config.SAMPLE_SIZE})"
    )
    add = action("add", "Take translations or labels back, whole or in part.", reads=True)
    add.add_argument(
        "file", type=Path, metavar="FILE", help="a sheet of ours filled in, or id, label"
    )
    add.add_argument("--replace", action="store_true", help="take new versions, and keep the old")
    add.add_argument(
        "--random", action="store_true", help="you drew these labels' documents at random"
    )
    add_new_class(add)
    extend = action("extend", "Add more documents, or word pairs.", reads=True)
    add_files(extend)
    add_glossary(extend)
    add_new_class(extend)
    settings = action("set", "Change or show the settings. `--class-shares none` takes them back.")
    add_label_settings(settings, None)
    settings.add_argument("--strategy", help="as for `htla run`, from the next batch on")
    about = config.ALL_OPTIONS["term_price"].help
    settings.add_argument("--term-price", type=float, metavar="X", help=about)
    about = "whether labelled documents are offered for translation"
    settings.add_argument("--offer-labelled", action=argparse.BooleanOptionalAction, help=about)
    skip = action("skip", "Never offer these documents again.")
    skip.add_argument("ids", nargs="+", metavar="ID")
    skip.add_argument("--undo", action="store_true", help="put them back in the pool")
    withdraw = action("withdraw", "Take back an addition, whose text stays on record, or a batch.")
    what = withdraw.add_mutually_exclusive_group()
    what.add_argument(
        "addition", type=int, nargs="?", metavar="N", help="as `history` lists it (the last)"
    )
    what.add_argument("--batch", action="store_true", help="the open batch instead")
    withdraw.add_argument("--undo", action="store_true", help="let it count again")
    action("history", "List the additions of translations and labels.").add_format()
    action("status", "Show the score, what is assumed, and what to buy next.").add_format()
    predict = action("predict", "Label the target documents, or new ones.", reads=True, writes=True)
    predict.add_argument(
        "--data", type=Path, metavar="TABLE", help="new documents, in a column named target"
    )
    action("export", "Give everything back as a table.", writes=True)


def _run(parser: Parser) -> None:
    parser.add_data()
    parser.add_names("--strategy", config.DEFAULT_STRATEGIES, "uncertainty, coreset, words, mixed")
    parser.add_options(["k", "rounds", *LearnerConfig.options()])
    parser.add_class_shares()
    parser.add_argument(
        "--lexicon",
        metavar="FILE",
        help="who translates single words: a file of word pairs, gatitos, gatitos:CODE, or "
        "aligned, which flatters (the simulator's list, else GATITOS if it can, else aligned)",
    )
    parser.add_argument(
        "--summary",
        action="store_true",
        help="print means over seeds, with the gain over random and the translations saved",
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="also write a report that opens offline"
    )
    parser.add_argument(
        "--explore",
        type=Path,
        metavar="FILE.html",
        help="also write a file with sliders for γ, μ, λ and the round, which takes ten more runs",
    )
    parser.add_execution(cache=False)


def _compare(parser: Parser) -> None:
    parser.add_data()
    others = "refined, svm-sc-g, encoder, refined-encoder"
    parser.add_names("--method", config.DEFAULT_METHODS, others)
    parser.add_argument(
        "--pairs", default=config.COMPARISON_PAIRS, help="how many, with commas (%(default)s)"
    )
    parser.add_options(["tuning", *CompletionConfig.options()])
    parser.add_execution()


def _sweep(parser: Parser) -> None:
    params, grid = config.SWEEP_PARAMETERS, config.DEFAULT_GRID
    values = f"numbers with commas, or a grid: {grid} or {config.PAPER_GRID} (%(default)s)"
    parser.add_data()
    parser.add_argument("--param", choices=params, required=True, help="what to vary")
    parser.add_argument("--values", default=grid, help=values)
    parser.add_argument("--versus", choices=params, help="a second one, for a heat map")
    parser.add_argument("--versus-values", default=grid, metavar="VALUES", help=values)
    parser.add_argument(
        "--pairs", default=config.SWEEP_PAIRS, help="how many, or all (%(default)s)"
    )
    parser.add_options(CompletionConfig.options())
    parser.add_execution()


def _reproduce(parser: Parser) -> None:
    parser.add_argument("--data", help="the paper's tasks, with commas (all that are on disk)")
    parser.add_names("--experiment", config.PAPER_EXPERIMENTS)
    parser.add_argument(
        "--out", type=Path, default=Path("reproduction"), help="the folder to write (%(default)s)"
    )
    parser.add_options(["tuning"])
    parser.add_execution()


def _meta(parser: Parser) -> None:
    kinds = "r52, sib200:eng_Latn and the like, sim:en, or a table with the columns label and text"
    parser.add_argument("--data", default=config.DEFAULT_TOPICS, help=f"{kinds} (%(default)s)")
    parser.add_argument(
        "--learn-on", metavar="DATA", help="another corpus to learn on (half of the topics)"
    )
    parser.add_read_options()
    parser.add_names("--method", config.DEFAULT_CLASSIFIERS)
    parser.add_argument(
        "--tasks", type=int, default=config.TEST_TASKS, metavar="N", help="test tasks (%(default)s)"
    )
    parser.add_options(config.SamplingConfig.options())
    parser.add_argument(
        "--save", type=Path, metavar="FILE.json", help="also save the first seed's learned g"
    )
    parser.add_execution()


def _export(parser: Parser) -> None:
    parser.add_data()
    parser.add_options(["seed"])
    parser.add_argument(
        "--no-translations", action="store_true", help="leave the pool's translations out"
    )
    parser.add_argument("--out", type=Path, help="the file to write (standard output)")


_COMMANDS = {
    "project": (_project, "Label your own documents, with a person translating."),
    "run": (_run, "Buy translations round by round, and print each strategy's accuracy."),
    "compare": (_compare, "Compare DMMC with the paper's five baselines, on the same pairs."),
    "sweep": (_sweep, "Vary one of DMMC's parameters, or two, and print each accuracy."),
    "reproduce": (_reproduce, "Run the paper's three experiments on its corpora that are on disk."),
    "meta": (_meta, "Learn how to weight words from many small tasks, against five baselines."),
    "export": (_export, "Write one seed's split of a corpus as a table."),
    "corpora": (Parser.add_format, "List the corpora that are available, and those on disk."),
}
