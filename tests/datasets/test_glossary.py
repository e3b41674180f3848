"""A glossary's header, columns and forbidden terms."""

import pytest
from streamlit.testing.v1 import AppTest

from htla import InputError
from htla.datasets.words.glossary import GLOSSARY, parse_glossary
from htla.tables import File, ReadOptions, read
from htla.tables.writing import table_bytes

ENTRIES = {
    "in": "in", "well": "Brunnen", "water": "Wasser", "pump": "Pumpe", "tap": "Hahn",
    "bread": "Brot", "flour": "Mehl", "doctor": "Arzt", "fever": "Fieber", "sick": "krank",
    "rice": "Reis",
}  # fmt: skip
PAIRS = list(ENTRIES.items())
THREE = [["English", "French", "German"], *((a, f"{a}é", b) for a, b in PAIRS)]


def file_of(lines, name="g.csv"):
    return File(name, table_bytes(name, lines[0], lines[1:]))


def entries(lines, like=(), **columns):
    table = read(file_of(lines), GLOSSARY._replace(like=like), ReadOptions(columns=columns))
    return parse_glossary(table)[0]


@pytest.mark.parametrize(
    "lines",
    [
        PAIRS,
        *([header, *PAIRS] for header in [
            ("en-GB", "de-DE"), ("FR", "DE"), ("en", "de"), ("Inglés", "Alemán"),
            ("Source term", "Target term"), ("Kiswahili", "Luganda"), ("English (UK)", "German"),
        ]),
        [["Our glossary"], ["English", "German"], *PAIRS],
        [("Target term", "Source term"), *(pair[::-1] for pair in PAIRS)],
        [("No.", "English", "POS", "German", "Notes"), *((1, a, "noun", b, a) for a, b in PAIRS)],
        [(n, a, b, "noun") for n, (a, b) in enumerate(PAIRS)],
        [(a, b, f"This is what we call {a} here") for a, b in PAIRS],
    ],
)  # fmt: skip
def test_the_header_and_the_two_columns_are_found(lines):
    assert entries(lines) == ENTRIES


def test_of_three_languages_the_projects_or_the_named_ones_are_read():
    with pytest.raises(InputError, match="source=NAME,target=NAME"):
        entries(THREE)
    assert entries(THREE, source="English", target="German") == ENTRIES
    assert entries(THREE, like=["The well has no water", "Der Arzt hat Fieber"]) == ENTRIES


@pytest.mark.parametrize(
    "lines",
    [
        [("en", "de", "Status"), ("well", "Brunnen", "new"), ("well", "gut", "Do not use")],
        [("en", "de", "Forbidden"), ("well", "Brunnen", "false"), ("well", "gut", "true")],
        [("en", "de", "Usage"), ("well", "Brunnen", ""), ("well", "gut", "deprecatedTerm")],
        [("well", "Brunnen"), ("well", "gut (forbidden)")],
        [("well", "Brunnen; gut [avoid]")],
    ],
)
def test_a_forbidden_term_is_left_out_and_named(lines):
    found, notices = parse_glossary(read(file_of(lines), GLOSSARY))
    assert (found, "left out" in notices[-1]) == ({"well": "Brunnen"}, True)


def page(file):
    import streamlit as st

    from htla.dashboard.components import uploads
    from htla.dashboard.state import waiting_uploads
    from htla.datasets.words.glossary import GLOSSARY, parse_glossary

    if not waiting_uploads.get("glossary"):
        waiting_uploads.put("glossary", file)
    table = uploads.understand("glossary", GLOSSARY)
    st.session_state.entries = table and parse_glossary(table)[0]


def control(app, label):
    return next(each for each in app.selectbox if each.label == label)


def test_the_pages_controls_start_from_the_guess_and_overrule_it():
    app = AppTest.from_function(page, args=(file_of(PAIRS, "g.xlsx"),), default_timeout=60).run()
    assert (app.session_state.entries, control(app, "Header row").value) == (ENTRIES, 0)
    assert control(app, "Header row").set_value(1).run().session_state.entries == dict(PAIRS[1:])


def test_the_page_asks_for_columns_that_it_cannot_guess():
    app = AppTest.from_function(page, args=(file_of(THREE),), default_timeout=60).run()
    assert app.info[0].value == "Choose the column for source and target."
    control(app, "Column for source").set_value("English").run()
    assert (
        control(app, "Column for target").set_value("German").run().session_state.entries == ENTRIES
    )


def test_a_capitalized_first_row_is_a_pair_if_the_documents_have_its_word():
    lines = [("Africa", "Afrika"), *PAIRS]
    assert entries(lines, like=["Rain in Africa"]) == ENTRIES | {"africa": "Afrika"}
