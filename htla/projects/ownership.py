"""Whether a returned sheet belongs to this project."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from scipy.stats import binom, hypergeom

from htla.errors import InputError, Message, Remedy
from htla.features.text import word_counts
from htla.models.vocabulary import evenly
from htla.projects.answers import Answer
from htla.projects.log import Kind
from htla.projects.returned_sheets import Batch
from htla.projects.state import ProjectState
from htla.tables.sheets import format_places

# How many of a translation's words the target documents have, beside the rate for their own words:
# the usual ratio, and the least that counts as their language. `benchmarks/sheets.py` tests these.
TEXT_RATIOS, WORD_RATIOS = (0.9, 0.5), (0.55, 0.3)
PRIOR_WORDS = 50  # Unseen ones, since a handful of documents says little of their language.
BY_CHANCE, BEYOND_DOUBT = 0.05, 0.01
_TRUST = Message(" If you are sure of it, add it with ", Remedy("trust"), ". Nothing was added.")


class UnknownOwner(InputError):
    """A sheet that may be another project's, and that the user may yet vouch for."""


def require_own_marks(state: ProjectState, batch: Batch) -> None:
    if places := [r.place for r in batch.rows if r.mark and not r.mark.is_from(state.identity)]:
        cause = f"{batch.name}, {format_places(places)}: another project wrote that."
        raise UnknownOwner(cause, _TRUST)


def require_evidence(state: ProjectState, name: str, answers: Sequence[Answer]) -> None:
    """Raise UnknownOwner unless marks, texts, ids or the choice of rows show them to be ours."""
    if 2 * sum(bool(answer.mark or answer.has_text) for answer in answers) > len(answers):
        return
    unmarked = [answer for answer in answers if not answer.mark]
    labels = [answer for answer in unmarked if not state.rows[answer.document].source]
    pairs = [answer for answer in unmarked if state.rows[answer.document].source]
    if any(answer.has_text for answer in labels):
        return
    if labels and not (_has_own_ids(state, labels) or _were_drawn(state, labels)):
        raise UnknownOwner(
            f"Nothing shows that {name} belongs to this project, since any project has such ids. "
            "Keep the documents' texts in a column called target.",
            _TRUST,
        )
    # Another project on the same source has the same texts and ids, and may ask for the same rows.
    texts = [(state.rows[each.document].source, each.text) for each in pairs]
    in_words = sum(len(each.text) for each in pairs if each.document in state.terms)
    are_words = 2 * in_words > sum(len(each.text) for each in pairs)
    if pairs and not (is_alike := is_target_language(state, texts, are_words=are_words)):
        offered = {*chain(*state.batches), *state.translations}
        if is_alike is False:
            cause = f"The translations in {name} are not in the language of the target documents."
            raise UnknownOwner(cause, _TRUST)
        if not (all(each.document in offered for each in pairs) or _has_own_ids(state, pairs)):
            cause = f"Nothing shows that {name} belongs to this project, which never asked for it."
            raise UnknownOwner(cause, _TRUST)


def is_target_language(
    state: ProjectState, pairs: Sequence[tuple[str, str]], *, are_words: bool
) -> bool | None:
    """Whether the translations use the target documents' words. None if there are too few to tell.

    Numbers and the source's words tell nothing, since every language borrows them.
    """
    sources = [*(state.rows[i].source for i in evenly(state.sources)), *(each for each, _ in pairs)]
    neutral = set(chain(*map(word_counts, sources)))

    def words(texts: Iterable[str]) -> Counter[str]:
        found = chain(*map(word_counts, texts))
        return Counter(word for word in found if word not in neutral and word[0].isalpha())

    known = words(state.rows[i].target for i in evenly(state.targets))
    returned = words(text for _, text in pairs)
    # Good-Turing: the chance that a further document's word is among them.
    own_rate = sum(count for count in known.values() if count > 1) / (known.total() + PRIOR_WORDS)
    if not (returned and own_rate):
        return None
    rate = sum(count for word, count in returned.items() if word in known) / returned.total()
    usual, least = WORD_RATIOS if are_words else TEXT_RATIOS
    if rate >= least * own_rate:
        return True
    chance = binom.cdf(rate * len(returned), len(returned), usual * own_rate)
    return False if chance < BEYOND_DOUBT else None


def _has_own_ids(state: ProjectState, answers: Sequence[Answer]) -> bool:
    """Whether any id is more than a row's number."""
    highest = 1.1 * len(state.arrivals) + 10  # Some rows of the file may have been left out.

    def is_row_number(id_: str, limit: float) -> bool:
        number = id_.removeprefix("source-").removeprefix("target-")
        return number.isdecimal() and len(number) < 10 and int(number) <= limit

    ids = (row.id for row in state.documents if row.id.isdecimal() or not row.source)
    limit = highest if any(is_row_number(id_, 10) for id_ in ids) else 0
    own = (
        state.rows[answer.document].id for answer in answers if answer.document in state.arrivals
    )
    return any(not is_row_number(id_, highest if "source-" in id_ else limit) for id_ in own)


def _were_drawn(state: ProjectState, labels: Sequence[Answer]) -> bool:
    """Whether more of the rows are from this project's samples than another's would be."""
    # Before the log, which has their time, projects of one size all drew the same rows.
    draws = (entry for entry in state.log if entry.kind == Kind.DRAW and state.has(entry.document))
    drawn = {entry.document for entry in draws if state.additions[entry.addition - 1].time}
    rows = {answer.document for answer in labels}
    hits = len(rows & drawn)
    chance = hypergeom.sf(hits - 1, len(state.targets), len(drawn), len(rows))
    if hits == len(rows):
        return bool(chance < BY_CHANCE)
    return bool(2 * hits > len(rows) and chance < BEYOND_DOUBT**2)
