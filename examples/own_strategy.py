"""Your own strategies beside ours and the standard rules. The data is simulated.

`help(htla.Query)` lists all that a strategy may know.
"""

import numpy as np

import htla


def longest(query):
    return sorted(query.candidates, key=lambda row: -len(query.texts[row]))[: query.k]


class Confident:
    """Draws by lot from the share of the pool whose class is clearest."""

    def __init__(self, share):
        self.share, self.name = share, f"confident {share:.0%}"

    def select(self, query):
        ranked = query.candidates[np.argsort(-query.scores[query.candidates].max(axis=1))]
        best = ranked[: max(round(self.share * len(ranked)), query.k)]
        return query.rng.choice(best, query.k, replace=False)


strategies = ["random", "uncertainty", "coreset", "design", longest, Confident(0.2)]
records = htla.run("sim:en-de", strategy=strategies, k=10, rounds=2, seeds=3)

last = htla.summarize(records).query("round == 2")
print(last[["strategy", "words", "accuracy", "gain", "gain_low", "gain_high"]].round(3))
htla.plot(records, x="cost").write_html("own_strategy.html")  # Long documents cost more.


def decisive_words(query):
    """Buys single words, and gives each one's score: how far it tells the classes apart."""
    spreads = np.ptp(query.ngrams(query.words) @ query.ngram_weights, axis=1)
    return {query.words[place]: spreads[place] for place in np.argsort(-spreads)[: query.k]}


decisive_words.buys_words, decisive_words.buys_documents = True, False

records = htla.run("sim:en-de", strategy=decisive_words, k=5, rounds=1, seeds=1)
print(records[["strategy", "picks", "scores"]].explode(["picks", "scores"]))
