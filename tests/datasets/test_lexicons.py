"""Files of word pairs, and who translates words in a simulation."""

import hashlib
import json
from dataclasses import replace

import pytest

import htla
from htla import InputError, datasets
from htla.datasets.storage import published_checksums
from htla.datasets.words import gatitos, lexicons
from htla.datasets.words.glossary import GLOSSARY, parse_glossary
from htla.settings import SimulatorConfig
from htla.tables import File, read
from htla.tables.writing import table_bytes
from tests.support.samples import german_words, save, small_rows
from tests.support.upstream import lay_out, mock_upstream

PAIRS = [("Bread", "Brot"), ("source", "Quelle"), ("key", "Schlüssel"), ("bread", "Laib")]
ENTRIES = {"bread": "Brot; Laib", "source": "Quelle", "key": "Schlüssel"}


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "csv.gz"])
@pytest.mark.parametrize(
    "lines",
    [PAIRS, [("Target", "Source"), *(p[::-1] for p in PAIRS)], [("English", "Deutsch"), *PAIRS]],
)
def test_word_pairs_read_alike_with_a_header_and_without(suffix, lines):
    content = table_bytes(f"g.{suffix}", lines[0], lines[1:])
    assert parse_glossary(read(File("g", content), GLOSSARY)) == (ENTRIES, [])


def test_rows_that_cannot_be_used_are_named():
    content = 'bread\tBrot\nkey\t\ndoor\t#N/A\nkitchen\tKÃ¼che\n"inch\tZoll\n'.encode()
    entries, notices = parse_glossary(read(File("g.tsv", content), GLOSSARY))
    assert entries == {"bread": "Brot", '"inch': "Zoll"}
    assert [notice.split(":")[0] for notice in notices] == [f"g.tsv, line {n}" for n in (2, 3, 4)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"bread\nkey\n", "must have two columns"),
        (b"a,b,c\nd,e,f\n", "must have two columns"),
        (b"source,target\nbread,\n", "has no word with a translation"),
        (b"Brot\tbread\nSchluessel\tkey\n", "has none of the words"),
    ],
)
def test_a_lexicon_that_is_no_use_names_the_cause(tmp_path, content, cause):
    (tmp_path / "l.tsv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        htla.run(strategy="words", lexicon=tmp_path / "l.tsv")


def test_inflected_forms_take_their_headwords_translation():
    entries = {"carry": "1", "bake": "2", "glass": "3", "glasses": "4", "is": "5"}
    known = lexicons.from_entries("", "", entries).entries(None, None, 0)
    words = "carries", "carried", "baking", "baked", "glasses", "ising"
    assert [known.get(word) for word in words] == ["1", "1", "2", "2", "4", None]


def test_the_simulators_words_go_wrong_as_often_as_its_documents():
    noisy = datasets.load("sim:en-de", SimulatorConfig(noise=0.5)).content.word_list
    right = german_words()
    assert (right["key"], right["kitchen"]) == ("Schlüssel", "Küche")
    assert 0.4 < sum(noisy(0)[word] != right[word] for word in right) / len(right) < 0.6
    assert noisy(0) == noisy(0) != noisy(1)


def test_each_corpus_gets_the_best_translator_that_it_has():
    specs = "sim:en-zh", "nusax:english-buginese", "nusax:english-javanese", "table.csv"
    assert list(map(lexicons.default_name, specs)) == ["simulator", "gatitos", None, None]
    for spec, code in gatitos.PAIRS.items():
        assert datasets.find(spec)[1].source == "English"
        assert code in gatitos.LANGUAGES


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gatitos", "No dictionary of GATITOS is known to go with sim:en-de"),
        ("gatitos:../x", "has no language"),
        ("gatitos:fr", r"download failed .*/gatitos/en_fr\.tsv yourself"),
        ("missing.tsv", "Could not read"),
    ],
)
def test_a_lexicon_that_cannot_be_had_names_the_cause(folders, name, cause):
    with pytest.raises(InputError, match=cause):
        htla.run(strategy="mixed", lexicon=name)


def test_aligned_words_must_be_asked_for(command, tmp_path):
    table = save(small_rows(), tmp_path / "t.csv")
    with pytest.raises(InputError, match="lexicon='aligned'"):
        htla.run(table, strategy="mixed")
    line = "run", "--data", table, "--strategy", "words", "--rounds", 1, "--seeds", 1
    status, out, errors = command(*line)
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert all(choice in errors for choice in ("a file", "gatitos:fr", "--lexicon aligned"))
    assert command(*line, "--lexicon", "aligned")[0] == 0


@pytest.mark.parametrize("corpus", ["gatitos", "nusax", "sib200"])
def test_no_two_published_files_are_the_same(corpus):
    checksums = published_checksums(corpus)
    assert len(set(checksums.values())) == len(checksums) > 0


def test_each_dictionary_goes_with_its_own_language():
    assert f"{len(gatitos.LANGUAGES)} languages" in gatitos.ABOUT
    assert gatitos.PAIRS["sib200:eng_Latn-kab_Latn"] == "ber-Latn"
    assert "sib200:eng_Latn-tzm_Tfng" not in gatitos.PAIRS
    tsonga, tswana = (gatitos.files(code).upstream for code in ("ts", "tn"))
    assert "/9b4d1a4cfbced33d81489e365b2e67b402f2f3bf/" in tsonga.url
    assert tsonga.wrong_copy == tswana.checksums["en_tn.tsv"]


def test_a_copy_of_tswana_is_never_taken_for_tsonga(folders, monkeypatch):
    tswana, tsonga = b"water\tmetsi\n", b"water\tmati\n"
    for folder in folders:
        lay_out({"gatitos/en_ts.tsv": tswana}, folder)
    with mock_upstream(tsonga) as server:
        wrong = hashlib.sha256(tswana).hexdigest()
        upstream = replace(gatitos.TSONGA, url=server.url, wrong_copy=wrong)
        monkeypatch.setattr(gatitos, "TSONGA", upstream)
        assert not gatitos.on_disk_for("sib200:eng_Latn-tso_Latn")
        for _ in range(2):
            lexicon = lexicons.load(datasets.load("sim:en-de"), "gatitos:ts")
            assert lexicon.entries(None, None, 0)["water"] == "mati"
        assert len(server.requests) == 1
    assert (folders[0] / "gatitos/en_ts.tsv").read_bytes() == tswana


def test_a_changed_file_is_not_answered_from_the_cache(folders, tmp_path):
    def objective(entries):
        path = tmp_path / "words.tsv"
        path.write_bytes(table_bytes(path.name, ["source", "target"], entries.items()))
        (record,) = htla.run(strategy="words", lexicon=path, rounds=1, seeds=1, cache=True).iloc
        assert record["lexicon"] == "words.tsv"
        return record["objective"]

    assert objective(german_words()) != objective(dict.fromkeys(german_words(), "Brot"))


def test_gatitos_is_credited_and_gives_a_saving_in_words(real, command):
    real(spec := "nusax:english-buginese")
    if not (files := gatitos.files("bug")).on_disk():
        pytest.skip("GATITOS is not under HTLA_DATA")
    (path,) = files.local_paths()
    assert hashlib.sha256(path.read_bytes()).hexdigest() == gatitos.UPSTREAM.checksums[path.name]
    line = f"run --data {spec} --strategy random,mixed --rounds 2 --seeds 3 --summary --cache"
    status, table, errors = command(*line.split(), "--lexicon", "gatitos")
    assert (status, errors) == (0, "")
    assert "Jones et al. (2023)" in table
    by_name, by_file = (
        json.loads(command(*line.split(), "--lexicon", name, "--format", "json")[1])[-1]
        for name in ("gatitos", path)
    )
    assert by_name | {"lexicon": path.name} == by_file
    assert (by_name["saved_in"], by_name["cost"]) == ("words", 40)
    assert by_name["saved_low"] > 2
