"""Everything about a setting comes from its one declaration."""

import inspect
from dataclasses import dataclass

import pytest

import htla
from htla import keywords
from htla.cli.parser import Parser, build_parser
from htla.settings import ALL_SETTINGS, LearnerConfig, read
from htla.settings.kinds import Choice, Number, Switch
from htla.settings.signatures import with_keywords

NUMBERS = {name: each for name, each in ALL_SETTINGS.items() if isinstance(each, Number)}


@dataclass(frozen=True)
class Extended(LearnerConfig):
    fee: float = Number(2.0, "Fee", "For each batch.", low=0.0, high=9, affects_fit=False).field()
    tone: str = Choice("plain", "Tone", titles={"plain": "Plain", "formal": "Formal"}).field()
    rush: bool = Switch(False, "Rush").field()


def test_a_new_declaration_gives_a_flag_a_keyword_a_record_and_a_key():
    @with_keywords(Extended.settings())
    def configure(options):
        """Configure.

        {parameters}
        """
        return Extended.from_options(options)

    (parser := Parser()).add_settings(Extended.settings())
    flags = vars(parser.parse_args(["--fee", "3", "--tone", "formal", "--rush"]))
    config = configure(fee=3, tone="formal", rush=True)
    assert Extended.from_options(flags) == config == Extended(fee=3, tone="formal", rush=True)
    assert config.record().items() >= {"fee": 3, "tone": "formal", "rush": True}.items()
    assert config.for_fit() == Extended(tone="formal", rush=True)
    assert "fee : float from 0 to 9, default 2.0\n    Fee. For each batch." in configure.__doc__
    with pytest.raises(htla.InputError, match="fee must be a number from 0 to 9, not 10"):
        configure(fee=10)


@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_is_read_as_it_is_written_and_refused_outside_its_range(name):
    setting = NUMBERS[name]
    for value in (setting.low, setting.high):
        assert read(name, setting, setting.text(value)) == value
    for wrong in (setting.low - 1, setting.high + 1, float("nan"), "many", [1]):
        with pytest.raises(htla.InputError, match=f"^{name} must be a"):
            read(name, setting, wrong)


@pytest.mark.parametrize("name", ["run", "compare", "sweep"])
def test_a_keywords_default_is_its_flags(name):
    flags = vars(build_parser().parse_args([name, *(["--param", "k"] if name == "sweep" else [])]))
    declared = getattr(keywords, name.upper())
    for keyword in inspect.signature(getattr(htla, name)).parameters.values():
        if keyword.name != "param":
            assert declared[keyword.name].read(keyword.default) == flags[keyword.name]


@pytest.mark.parametrize(
    ("name", "value"), [("pay", "word"), ("term_price", 7), ("lam", 0), ("model", "dmmc")]
)
def test_a_setting_changes_the_fit_to_the_same_pairs_only_if_it_says_so(name, value):
    plan = {"strategy": "random", "k": 30, "rounds": 1, "seeds": 1}
    usual, changed = (
        htla.run(**plan, **more).loc[0, ["picks", "objective", "accuracy", "macro_f1"]].tolist()
        for more in ({}, {name: value})
    )
    assert usual[0] == changed[0]
    assert (usual != changed) == ALL_SETTINGS[name].affects_fit
