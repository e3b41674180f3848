"""Every command and its flags. It imports no library, so that `--help` is quick."""

import argparse
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from htla import keywords, settings
from htla.errors import InputError
from htla.settings import ExperimentConfig, SamplingConfig, flag_of, named
from htla.settings.kinds import Choice, Number, Setting, Switch

FORMATS = "table", "csv", "json"
_MODULES = {"project": "project", "corpora": "corpora", "export": "corpora"}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def add_settings(self, declared: Mapping[str, Setting], *, changing: bool = False) -> None:
        """A flag for each setting. One that is `changing` a stored value has no default."""
        for name, setting in declared.items():
            about = f"{setting.title}. {setting.help}"
            default = argparse.SUPPRESS if changing else setting.default
            if not (changing or default is ...) and (default or isinstance(setting, Number)):
                about += f" Default: {setting.text(default)}."
            self.add_argument(
                flag_of(name),
                default=default,
                required=default is ...,
                help=about.replace("%", "%%"),
                **_value_type(setting),
            )

    def add_format(self) -> None:
        self.add_argument("--format", choices=FORMATS, default="table")

    def add_file(self, flag: str, about: str, name: str = "FILE") -> None:
        self.add_argument(flag, type=Path, metavar=name, help=about)


def _value_type(setting: Setting) -> dict[str, Any]:
    if isinstance(setting, Switch):
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(setting, Choice):
        return {"choices": setting.titles}
    if not isinstance(setting, Number):
        return {}

    def number(text: str) -> Any:
        try:
            return setting.read(text)
        except ValueError:
            kind = "a whole number" if setting.whole else "a number"
            wrong = f"neither {kind} nor auto" if setting.default is None else f"not {kind}"
            raise argparse.ArgumentTypeError(f"{text!r} is {wrong}") from None

    return {"type": number, "metavar": "N" if setting.whole else "X"}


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
    parser.add_argument(
        "--data", dest="opening", metavar="DATA", help="the corpus or table to open on"
    )
    parser.add_argument(
        "--prepare",
        action="store_true",
        help="compute the opening, the lessons and the slides, and exit",
    )
    parser.add_settings(keywords.READING | keywords.LABELLING)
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
            command.add_file("--out", "a .csv, .tsv, .xlsx or .jsonl to write (standard output)")
            command.add_argument("--format", choices=FORMATS, default="csv", help="without --out")
        if reads:
            command.add_settings(keywords.READING)
        return command

    def add_files(command: Parser) -> None:
        command.add_file("--source", "documents with their labels")
        command.add_file("--target", "documents to be labelled")
        about = (
            "word pairs that you own already: two columns, or a table with source and target; or "
            "gatitos:CODE, a free dictionary from English, whose codes `htla corpora` lists"
        )
        command.add_file("--glossary", about)

    def add_new_class(command: Parser) -> None:
        about = "accept this label as a new class; may be repeated"
        command.add_argument("--new-class", action="append", default=[], metavar="NAME", help=about)

    new = action(
        "new", "Make a project from two files, or one table. It never overwrites.", reads=True
    )
    new.usage = "%(prog)s PATH (--source FILE --target FILE | --data TABLE) [options]"
    new.add_file("--data", "one table with both languages", "TABLE")
    add_files(new)
    add_new_class(new)
    new.add_settings(
        keywords.LABELLING | keywords.PROJECT | named("seed") | settings.PROJECT_SETTINGS
    )
    action("next", "Write the documents or words to translate next.", writes=True).add_argument(
        "--k",
        type=int,
        metavar="N",
        help=f"how many (as last time, or {ExperimentConfig.k}, if the budget allows)",
    )
    action(
        "label", "Write a random sample of target documents to label.", writes=True
    ).add_argument(
        "--k",
        type=int,
        metavar="N",
        help=f"its size (as it is if open, or {settings.SAMPLE_SIZE}, if the budget allows)",
    )
    add = action("add", "Take translations or labels back, whole or in part.", reads=True)
    add.add_argument(
        "file", type=Path, metavar="FILE", help="a sheet of ours filled in, or id, label"
    )
    replace = "where the project has another version, take the file's and keep the old on record"
    for flag, about in {
        "--replace": replace,
        "--checked": "a person looked at every prediction, so the unchanged ones are right",
        "--random": "you drew these labels' documents at random",
        "--trust": "the file is for this project, though nothing in it shows that",
    }.items():
        add.add_argument(flag, action="store_true", help=about)
    add_new_class(add)
    add.add_settings(keywords.LABEL_COLUMNS)
    extend = action("extend", "Add more documents, their labels, or word pairs.", reads=True)
    add_files(extend)
    add_new_class(extend)
    extend.add_settings(keywords.LABEL_COLUMNS)
    extend.add_argument("--replace", action="store_true", help=replace)
    change = action(
        "set", "Change or show the settings. `none` takes shares, a recall or a budget back."
    )
    change.add_settings(keywords.CHANGEABLE, changing=True)
    skip = action("skip", "Keep these documents or words from translators and labellers.")
    skip.add_argument("ids", nargs="+", metavar="ID")
    skip.add_argument("--undo", action="store_true", help="let them be handed out again")
    withdraw = action("withdraw", "Take back any addition, which stays on record, or a batch.")
    what = withdraw.add_mutually_exclusive_group()
    what.add_argument(
        "addition", type=int, nargs="?", metavar="N", help="as `history` lists it (the last)"
    )
    what.add_argument("--batch", action="store_true", help="the open batch instead")
    withdraw.add_argument("--undo", action="store_true", help="let it count again")
    action("history", "List every addition, with its kind and its file.").add_format()
    action(
        "status", "Show the score, the money spent, and what to buy next, if anything."
    ).add_format()
    predict = action("predict", "Label the target documents, or new ones.", reads=True, writes=True)
    predict.add_file("--data", "new documents, in a column named target", "TABLE")
    action("export", "Give everything back as a table.", writes=True)


def _experiment(declared: Mapping[str, Setting], parser: Parser) -> None:
    parser.add_settings(declared)
    parser.add_format()


def _run(parser: Parser) -> None:
    _experiment(keywords.RUN | keywords.PRESENTING, parser)
    about = "print means over seeds, with the gain over random and the translations saved"
    parser.add_argument("--summary", action="store_true", help=about)
    parser.add_file("--report", "also write a report of what the money buys", "FILE.html")
    about = "also write a file with sliders for γ, μ, λ and the round, which takes ten more runs"
    parser.add_file("--explore", about, "FILE.html")


def _reproduce(parser: Parser) -> None:
    parser.add_argument("--data", help="the paper's tasks, with commas (all that are on disk)")
    experiments = ",".join(settings.PAPER_EXPERIMENTS)
    parser.add_argument("--experiment", default=experiments, help="with commas (%(default)s)")
    parser.add_argument(
        "--out", type=Path, default=Path("reproduction"), help="the folder to write (%(default)s)"
    )
    _experiment(named("tuning") | keywords.EXECUTION, parser)


def _meta(parser: Parser) -> None:
    kinds = "r52, sib200:eng_Latn and the like, sim:en, or a table with the columns label and text"
    parser.add_argument("--data", default=settings.DEFAULT_TOPICS, help=f"{kinds} (%(default)s)")
    parser.add_argument(
        "--learn-on", metavar="DATA", help="another corpus to learn on (half of the topics)"
    )
    methods = ",".join(settings.DEFAULT_CLASSIFIERS)
    parser.add_argument("--method", default=methods, help="with commas (%(default)s)")
    parser.add_settings({"tasks": keywords.TASKS})
    parser.add_file("--save", "also save the first seed's learned g", "FILE.json")
    _experiment(SamplingConfig.settings() | keywords.READING | keywords.EXECUTION, parser)


def _export(parser: Parser) -> None:
    parser.add_settings(keywords.DATA | keywords.CORPUS | named("seed"))
    parser.add_argument(
        "--no-translations", action="store_true", help="leave the pool's translations out"
    )
    parser.add_file("--out", "the file to write (standard output)")


_compare, _sweep = partial(_experiment, keywords.COMPARE), partial(_experiment, keywords.SWEEP)
_COMMANDS: dict[str, tuple[Callable[[Parser], None], str]] = {
    "project": (_project, "Label your own documents, with a person translating."),
    "run": (_run, "Buy translations round by round, and print each strategy's accuracy."),
    "compare": (_compare, "Compare DMMC with the paper's five baselines, on the same pairs."),
    "sweep": (_sweep, "Vary one of DMMC's parameters, or two, and print each accuracy."),
    "reproduce": (_reproduce, "Run the paper's three experiments on its corpora that are on disk."),
    "meta": (_meta, "Learn how to weight words from many small tasks, against five baselines."),
    "export": (_export, "Write one seed's split of a corpus as a table."),
    "corpora": (Parser.add_format, "List the corpora that are available, and those on disk."),
}
