"""The routes in words: what to buy and what it costs, in sentences that can be read aloud."""

import pandas as pd

from htla.active.strategies import BASELINE, LABELS
from htla.analysis.intervals import MIN_SEEDS, ONE_SEED
from htla.analysis.routes import (
    DICTIONARY,
    LABELLING,
    ROUTES,
    START,
    TRANSLATING,
    WORDS_FIRST,
    Answer,
    Routes,
)
from htla.datasets.metrics import METRICS, NOUNS
from htla.settings.prices import PER_WORD, Prices
from htla.wording import (
    Statement,
    capitalized,
    counted,
    listed,
    money,
    plural,
    rough_money,
    sentence,
)

TITLES = {  # As they stand within a sentence.
    DICTIONARY: "the free dictionary", WORDS_FIRST: "words first", "design": "chosen documents",
    BASELINE: "random documents", LABELS: "labels alone", TRANSLATING: "translating everything",
    LABELLING: "labelling everything", START: "buying nothing more",
}  # fmt: skip
_DOCUMENTS = {BASELINE: "random translation", TRANSLATING: "translation"}
_SEVERAL = {3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight"}


def heading(name: str) -> str:
    return capitalized(TITLES[name].removeprefix("the "))


def price_list(prices: Prices) -> str:
    """Every price with its unit."""
    units = {
        f"to translate a {'word of text' if prices.per == PER_WORD else prices.per}": prices.price,
        "a single word": prices.word_price or 0,
        "a label": prices.label_price,
    }
    return listed(f"{money(price, prices.symbol)} {unit}" for unit, price in units.items())


def goal(routes: Routes) -> str:
    """The target or the budget, as in "70% accuracy" or "$100"."""
    if routes.target is None:
        return money(routes.budget or 0, routes.prices.symbol)
    return f"{100 * routes.target:.10g}% {NOUNS[routes.metric]}"


def purchase(answer: Answer) -> str:
    """What a route buys, as in "85 single words and 3 chosen translations". Empty for nothing."""
    point, documents = answer.point, _DOCUMENTS.get(answer.name, "chosen translation")
    counts = {"single word": point.terms, documents: point.documents, "label": point.labels}
    return counted({noun: values.mean() for noun, values in counts.items()})


def cost(routes: Routes, answer: Answer) -> str:
    """It is exact but for documents, whose lengths vary."""
    symbol = routes.prices.symbol
    if answer.point.documents.any() and (
        routes.prices.per == PER_WORD or answer.name == WORDS_FIRST
    ):
        return f"about {rough_money(answer.cost, symbol)}"
    return money(answer.cost, symbol)


def _level(routes: Routes, answer: Answer) -> str:
    about = "about " if answer.name == TRANSLATING else ""
    return f"{about}{answer.accuracy.value:.0%} {NOUNS[routes.metric]}"


def statement(routes: Routes) -> Statement:
    """Which route to take, or which tie, with what to buy and what it costs."""
    opening = f"{'With' if routes.target is None else 'To reach'} {goal(routes)},"
    if not routes.ranked:
        first = min(routes.answers.values(), key=lambda each: each.cost)
        return Statement(
            f"{opening} no route can start.",
            f"The least that any needs is {purchase(first)}, for {cost(routes, first)}.",
        )
    (best, *others), tied = routes.ranked, routes.leading[1:]
    doubts = [_doubt(routes, best), _others(routes, tied, others), _cut_short(routes, best)]
    if (free := routes.answers.get(DICTIONARY)) and routes.target and not free.is_possible:
        doubts.append(f"{TITLES[DICTIONARY]} gives {free.accuracy.value:.1%}")
    headline = f"{opening} {_verdict(routes, best, tied)}."
    return Statement(headline, " ".join(map(sentence, filter(None, doubts))))


def _verdict(routes: Routes, best: Answer, tied: list[Answer]) -> str:
    is_budget, bought, level = routes.target is None, purchase(best), _level(routes, best)
    if not bought:
        alone = "the encoder alone" if _has_encoder(routes) else "shared vocabulary alone"
        free = TITLES[DICTIONARY] if best.name == DICTIONARY else alone
        enough = "is enough" if best.accuracy.low >= (routes.target or 0) else "is probably enough"
        return f"spend nothing: {free} {f'gives {level}' if is_budget else enough}"
    action = f"buy {bought} for {cost(routes, best)}"
    if is_budget:
        action += ", and need no model" if best.name == LABELLING else f", and expect {level}"
    if best.name in (DICTIONARY, START):  # With the labels that every route starts from.
        return f"{f'take {TITLES[DICTIONARY]} and' if best.name == DICTIONARY else 'just'} {action}"
    if len(tied) > 1:
        return f"{_SEVERAL[len(tied) + 1]} routes tie: {action}"
    if tied:
        return f"{TITLES[best.name]} and {_title(tied[0])} tie: {action}"
    measured = " that we measured" if _cut_short(routes, best) and best.name != LABELLING else ""
    verb = "is" if routes.seeds >= MIN_SEEDS or best.name == LABELLING else "seems to be"
    route = f"the {'best' if is_budget else 'cheapest'} route{measured}"
    return f"{route} {verb} {TITLES[best.name]}: {action}"


def _doubt(routes: Routes, best: Answer) -> str:
    """How sure the headline's one estimated figure is."""
    if best.name == LABELLING:
        most = (routes.budget or 0) / routes.prices.label_price + 1e-6
        return (
            ""
            if routes.target
            else f"the budget covers that for up to {plural(int(most), 'document')}"
        )
    if best.name == TRANSLATING:
        return f"its {NOUNS[routes.metric]} is estimated from the source documents"
    if routes.seeds < 2:
        return ONE_SEED
    if routes.target is None:
        return best.accuracy.doubt
    if best.name in (DICTIONARY, START):
        return f"it gives {best.accuracy} ({best.accuracy.doubt})"
    return routes.cost_interval(best).doubt


def _others(routes: Routes, tied: list[Answer], others: list[Answer]) -> str:
    """The routes that tie, or else the next best."""

    def result(answer: Answer) -> str:
        figure = f"{answer.accuracy.value:.0%}" if routes.target is None else cost(routes, answer)
        return f"{_title(answer)} at {figure}"

    if tied:
        return f"tied with it: {listed(map(result, tied))}"
    if others:
        return f"next best: {result(others[0])}"
    return "no other route got there" if routes.target else "no other route fits the budget"


def _title(answer: Answer) -> str:
    title = TITLES[answer.name]
    return title if purchase(answer) else title.removesuffix(" more")


def _cut_short(routes: Routes, best: Answer) -> str:
    """The cheapest route that ended too early to be ruled out."""
    if routes.target is None and best.name == LABELLING:
        return ""
    reach = routes.budget if routes.target is None else best.cost
    ended = [e for e in routes.answers.values() if e.is_cut_short and e.cost < (reach or 0)]
    if not (first := min(ended, key=lambda each: each.cost, default=None)):
        return ""
    return f"we measured {TITLES[first.name]} only up to {cost(routes, first)}"


def against_labels(routes: Routes) -> Statement | None:
    """The route to take against labels alone, or against the next best if that is the one."""
    if not routes.ranked:
        return None
    (best, *others), labels = routes.ranked, routes.answers.get(LABELS)
    curves = (each for each in others if each.name in ROUTES)
    rival = next(curves, None) if best.name in (LABELS, LABELLING) else labels
    if not (rival and purchase(rival)):
        return None
    if routes.target is None:
        own, amount = (
            f"{best.accuracy.value:.0%}",
            cost(routes, rival) if rival.is_cut_short else goal(routes),
        )
        headline = f"With {amount}, {TITLES[rival.name]} would give {_level(routes, rival)}"
    else:
        own, amount = cost(routes, best), cost(routes, rival)
        amount = f"over {amount.removeprefix('about ')}" if rival.is_cut_short else amount
        headline = f"For {goal(routes)}, {TITLES[rival.name]} would cost {amount}"
    doubt = "the gap is larger than the noise"
    if rival.is_cut_short:
        doubt = f"we measured no more than {purchase(rival)}"
    elif routes.seeds < MIN_SEEDS:
        doubt = "there are too few seeds to be sure of the gap"
    elif routes.ties(best, rival):
        doubt = "the gap is within the noise"
    elif routes.target and not routes.cost_interval(best).settled:
        doubt = "the gap is unsure, since the cheaper one may fall short of the target"
    return Statement(f"{headline}, against {own} for {_title(best)}.", sentence(doubt))


def table(routes: Routes) -> pd.DataFrame:
    """A row for each route, the one to take first, with 95% intervals in brackets."""
    names = dict.fromkeys([*(each.name for each in routes.ranked), *routes.answers])
    shown = (name for place, name in enumerate(names) if name != START or not place)
    rows = [_row(routes, routes.answers[name]) for name in shown]
    return pd.DataFrame(rows, columns=["Route", "Buy", "Cost", METRICS[routes.metric], "Note"])


def _row(routes: Routes, answer: Answer) -> list[str]:
    amount, level, note = cost(routes, answer), answer.accuracy.cell(), ""
    if answer.is_cut_short:
        note = "Measured no further"
    elif not answer.is_possible:
        note = "Over the budget" if routes.target is None else "Below the target"
    elif routes.target is not None and answer.name in ROUTES and purchase(answer):
        amount = routes.cost_interval(answer).cell(amount)
    if answer.name in (TRANSLATING, LABELLING):
        level = f"about {answer.accuracy.value:.0%}" if answer.name == TRANSLATING else "100%"
    return [
        capitalized(_title(answer).removeprefix("the ")),
        purchase(answer) or "Nothing",
        amount,
        level,
        note,
    ]


def _has_encoder(routes: Routes) -> bool:
    return "encoder" in routes.records and bool(routes.records["encoder"].any())


def method(routes: Routes, source: str) -> str:
    """How the routes were measured."""
    model = "our refined model with the encoder" if _has_encoder(routes) else "our refined model"
    return (
        f"Every route has {model}, and is scored on the same documents, which none paid to label. "
        f"Translating everything is taken to score as {source} documents do."
    )
