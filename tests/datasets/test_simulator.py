import pytest

import htla
from htla import datasets
from htla.datasets import simulator
from htla.datasets.simulator.generator import lexicon
from htla.datasets.simulator.grammar import render
from htla.features.text import word_counts
from htla.settings import SimulatorConfig


def rows(**controls):
    plain = {"overlap": 1, "topic_shift": 0, "noise": 0}
    return datasets.load("sim:en-de", SimulatorConfig(**plain | controls)).content.split(0)


def vocabulary(rows, part):
    return {word for row in rows if row.id[0] == part for word in word_counts(row.target)}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Today the coach throws the ball in the stadium."),
        ("nl", "Vandaag gooit de trainer de bal in het stadion."),
        ("de", "Heute wirft der Trainer den Ball im Stadion."),
        ("tr", "Bugün antrenör stadyumda topu atıyor."),
        ("zh", "今天教练在体育场投出球。"),
    ],
)
def test_each_language_has_its_own_grammar(language, text):
    concepts = [c for c in lexicon() if c["en"] in {"today", "coach", "throws", "ball", "stadium"}]
    assert render([concepts], language) == text


@pytest.mark.parametrize("spec", simulator.FAMILY.specs)
def test_every_pair_is_labelled_as_simulated_and_can_be_learned(spec):
    assert "Simulated" in datasets.load(spec).title
    record = htla.run(spec, strategy="random", k=100, rounds=1, seeds=1).iloc[0]
    assert record["simulated"]
    assert record["accuracy"] > 0.5


def test_a_seed_fixes_the_sample():
    content = datasets.load("sim:en-de").content
    assert content.split(3) == content.split(3) != content.split(4)


def test_noise_changes_the_translations_alone():
    changed = [(a, b) for a, b in zip(rows(), rows(noise=0.5), strict=True) if a != b]
    assert len(changed) > 350
    assert all(a.id[0] == "P" and a.source == b.source for a, b in changed)


def test_less_overlap_leaves_more_target_words_that_no_translation_shows():
    full, low = (vocabulary(r, "T") - vocabulary(r, "P") for r in (rows(), rows(overlap=0.2)))
    assert len(full) < 5
    assert len(low) > 40


def test_topic_shift_skews_the_target_alone():
    def commonest(rows):
        labels = [row.label for row in rows if not row.source]
        return max(map(labels.count, labels)) / len(labels)

    assert rows(topic_shift=1)[:750] == rows()[:750]
    assert commonest(rows()) < 0.3 < 0.35 < commonest(rows(topic_shift=1))


def test_scanning_errors_misread_that_share_of_the_target_letters_and_nothing_else():
    clean, some, more = (rows(scan_errors=share) for share in (0, 0.1, 0.3))
    assert clean == rows()
    assert [row._replace(target="") for row in some] == [row._replace(target="") for row in clean]
    letters = list(
        zip(*("".join(r.target for r in variant) for variant in (clean, some, more)), strict=True)
    )
    assert all(a == b for a, b, _ in letters if not a.isalpha())
    assert all(b == c for a, b, c in letters if a != b)
    wrong = [a != b for a, b, _ in letters if a.isalpha()]
    assert sum(wrong) / len(wrong) == pytest.approx(0.1, abs=0.005)
