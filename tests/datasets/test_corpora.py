import hashlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import htla
from htla import InputError, datasets
from htla.dashboard.state import opening
from htla.datasets.corpus import Row, content_from_rows
from htla.datasets.task import make_task
from tests.support.upstream import CLS, NUSAX, REUTERS, lay_out


def parallel_rows(spec):
    """A parallel corpus made whole again from its splits."""
    by_id = {}
    content = datasets.load(spec).content
    for seed in range(40):
        for row in content.split(seed):
            earlier = by_id.get(row.id, row)
            by_id[row.id] = Row(*(old or new for old, new in zip(earlier, row, strict=True)))
    return set(by_id.values())


def test_nusax_aligns_on_ids_across_files(folders):
    lay_out(NUSAX, folders[0] / "nusax")
    assert parallel_rows("nusax:english-javanese") == {
        Row("10", "good", "apik", "positive"),
        Row("2", "bad, very bad", 'ala, "banget"', "negative"),
        Row("7", "NA", "biasa", "neutral"),
    }
    assert opening.default_data() == "nusax:english-javanese"


def test_a_pair_whose_dictionary_is_on_disk_too_opens_first(folders):
    madurese = {path.replace("javanese", "madurese"): content for path, content in NUSAX.items()}
    lay_out(NUSAX | madurese, folders[0] / "nusax")
    for code, opened in {"ace": "javanese", "mad": "madurese"}.items():
        lay_out({f"gatitos/en_{code}.tsv": b"good\tx\n"}, folders[0])
        assert opening.default_data() == f"nusax:english-{opened}"


def test_sib200_is_tab_separated_and_quoted(folders):
    files = {
        f"{code}/{part}.tsv": f'index_id\tcategory\ttext\n{n}\tt{n}\t"{code}\t""{n}"""\n'.encode()
        for code in ("deu_Latn", "swh_Latn")
        for n, part in enumerate(["train", "dev", "test"])
    }
    lay_out(files, folders[0] / "sib200")
    rows = parallel_rows("sib200:deu_Latn-swh_Latn")
    assert Row("1", 'deu_Latn\t"1"', 'swh_Latn\t"1"', "t1") in rows


def test_cls_keeps_odd_tokens_and_drops_the_pools_labels(folders):
    lay_out(CLS, folders[0] / "cls-acl10-processed")
    assert datasets.load("cls:books-de").content.split(5) == [
        Row("L1", "good:2 ::1", "", "positive"),
        Row("L2", "bad:1 a:b:3", "", "negative"),
        Row("P1", "good:1", "schön\u2028\u00a0:1", ""),
        Row("T1", "", "schlecht:1", "negative"),
    ]


def test_reuters_aligns_by_line_and_skips_a_story_without_words(folders):
    lay_out(REUTERS, folders[0] / "rcv1rcv2aminigoutte")
    assert parallel_rows("reuters:FR") == {
        Row("1", "1:0.5 7:2.25", "4:1.5", "C15"),
        Row("2", "2:1.5", "9:0.5", "M11"),
        Row("4", "4:1", "5:2", "M11"),
    }


@pytest.mark.parametrize(
    ("spec", "path", "content", "cause"),
    [
        ("nusax:english-javanese", "javanese/test.csv", b"<html>\n<p>", "test.csv is damaged"),
        ("nusax:english-javanese", "javanese/test.csv", b"\xff\xfe", "test.csv is damaged"),
        ("nusax:english-javanese", "javanese/test.csv", b"id,text,label\n", "id 10 is in only"),
        ("cls:books-de", "de/books/test.processed", b"", "line for line"),
        ("cls:books-de", "de/books/train.processed", b"a:1 #label#:x\nb:", "at line 2"),
        ("reuters:FR", "FR/Index_EN-FR", b"C15 1:x\n", "at line 1"),
    ],
)
def test_a_damaged_file_is_named(folders, spec, path, content, cause):
    files = NUSAX | CLS | REUTERS | {path: content}
    lay_out(files, folders[0] / datasets.find(spec)[1].files.folder)
    with pytest.raises(InputError, match=cause):
        datasets.load(spec)


def test_empty_files_are_named_as_such(folders):
    lay_out(dict.fromkeys(REUTERS, b""), folders[0] / "rcv1rcv2aminigoutte")
    with pytest.raises(InputError, match="no documents"):
        datasets.load("reuters:FR")


def test_with_nothing_on_disk_the_simulator_opens():
    assert opening.default_data() == "sim:en-de"


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60)), min_size=1), st.integers(0, 99))
def test_no_text_is_in_two_parts_of_a_split_and_no_part_has_what_it_must_not(texts, seed):
    rows = [Row(str(n), f"s{a}", f"t{b}", "label") for n, (a, b) in enumerate(texts)]
    split = content_from_rows(rows).split(seed)
    assert sorted(row.id for row in split) == sorted(row.id for row in rows)
    parts = {}
    for row in split:
        part = tuple(map(bool, row[1:]))
        assert sum(part) == 2
        for text in rows[int(row.id)][1:3]:
            assert parts.setdefault(text, part) == part


@pytest.mark.parametrize(
    ("spec", "sizes", "floor"),
    [
        ("nusax:english-javanese", (350, 400, 250), 0.6),
        ("sib200:eng_Latn-swh_Latn", (351, 402, 251), 0.4),
        ("sib200:eng_Latn-zho_Hans", (351, 402, 251), 0.4),
    ],
)
def test_real_files_match_their_checksums_and_can_be_learned(real, spec, sizes, floor):
    assert tuple(make_task(real(spec).content.split(0))[0].sizes.values()) == sizes
    files = datasets.find(spec)[1].files
    for name, path in zip(files.paths, files.local_paths(), strict=True):
        assert hashlib.sha256(path.read_bytes()).hexdigest() == files.upstream.checksums[name]
    assert htla.run(spec, strategy="random", k=100, rounds=1, seeds=2)["accuracy"].mean() > floor


def test_the_messages_have_several_needs_and_no_target_among_the_sources(real):
    content = real(spec := "messages:english-haitian").content
    files = datasets.find(spec)[1].files
    digest = hashlib.sha256(files.local_paths()[0].read_bytes()).hexdigest()
    assert [digest] == list(files.upstream.checksums.values())
    assert (content.several, content.classes) == (True, {"food", "medical", "shelter", "water"})
    rows = content.split(0)
    english = {
        row.id: row.source for seed in range(20) for row in content.split(seed) if row.source
    }
    sources, targets = ([row for row in rows if bool(row.source) == each] for each in (True, False))
    assert (len(sources), len(targets)) == (1_693, 643)
    assert {row.source for row in sources}.isdisjoint(english.get(row.id) for row in targets)
    assert htla.run(spec, strategy="design", k=60, rounds=1, seeds=2)["macro_f1"].mean() > 0.35


@pytest.mark.parametrize(("spec", "floor"), [("cls:books-de", 0.79), ("reuters:FR", 0.6)])
def test_real_bags_of_words_can_be_learned(real, spec, floor):
    real(spec)
    assert htla.run(spec, strategy="random", k=800, rounds=1, seeds=1)["accuracy"].item() > floor


def test_reuters_weights_may_be_negative(folders):
    lay_out(REUTERS, folder := folders[0] / "rcv1rcv2aminigoutte")
    path = folder / "EN/Index_EN-EN"
    path.write_bytes(path.read_bytes().replace(b"1:0.5", b"1:-4.991415"))
    assert Row("1", "1:-4.991415 7:2.25", "4:1.5", "C15") in parallel_rows("reuters:FR")


@pytest.mark.slow
def test_every_method_learns_from_the_signed_reuters_sample(real, monkeypatch):
    monkeypatch.setenv("HTLA_DATA", f"{os.environ['HTLA_DATA']}/reuters-signed")
    real("reuters:FR")
    methods = "svm-sc,kcca,dmmc,refined,svm-sc-g"
    records = htla.compare("reuters:FR", method=methods, pairs=100, seeds=3)
    assert records.groupby("method")["accuracy"].mean().min() > 0.5  # Chance is a sixth.


def test_every_language_of_sib200_has_a_name_of_its_own_in_words():
    names = [datasets.find(spec)[1].target for spec in datasets.FAMILIES["sib200"].specs]
    assert (len(set(names)), any("_" in name for name in names)) == (204, False)
    assert datasets.find("sib200:eng_Latn-ace_Arab")[1].target == "Acehnese in Arabic script"
