"""The lessons, in the order of a class. A name is part of a link, so it never changes."""

from htla.active.strategies import STRATEGIES
from htla.settings import CompletionConfig, SimulatorConfig
from htla.teaching import conclusions
from htla.teaching.lesson import COMMONEST, Condition, Explore, Lesson

_PAIRS_TITLE = "Translated pairs"
_LOW_OVERLAP = SimulatorConfig(overlap=0.1)
_SIMULATIONS = {"Different words": _LOW_OVERLAP, "Shared words": SimulatorConfig()}
_TRANSFER_METHODS = {"Pairs alone": "svm-sc", "Across tasks": "svm-sc-g", "Across languages": None}
_TEXT_WORDS = 25
_MATCHING = {
    "λ = 0": (0.0, 0),
    "λ = 1, with labels": (1.0, 30),
    "λ = 1": (1.0, 0),
    COMMONEST: (0.0, 0),
}

LESSONS = {
    "no-pairs": Lesson(
        "No pairs, no transfer",
        "We have English texts labelled with five topics, and German texts with no labels. The "
        "computer knows neither language: to it, *bread* and *Brot* are unrelated columns of one "
        "table. A **pair** is a text that we paid to translate, so it has words in both.",
        "With no pairs at all, how well will it label the German texts?",
        ("About as well as guessing", "Halfway there", "About as well as with 100 pairs"),
        _PAIRS_TITLE,
        tuple(Condition("DMMC", pairs, pairs) for pairs in (0, 20, 100)),
        conclusions.no_pairs,
        Explore("the table of texts and words", "inside"),
        asked=0,
    ),
    "one-pair": Lesson(
        "What one pair buys",
        "A pair shows a few English words beside a few German ones. **Matrix completion** looks "
        "for a small number of themes that explain every text, so pairs come to link whole themes, "
        "and not only their own words. Every pair costs the same.",
        "When does one more pair add the most accuracy?",
        ("Among the first few", "It is the same throughout", "Once there are many"),
        _PAIRS_TITLE,
        tuple(Condition("DMMC", pairs, pairs) for pairs in (0, 1, 5, 20, 100, 200)),
        conclusions.one_pair,
        Explore("the words that 20 pairs let it guess", "inside", "stage=3"),
    ),
    "gamma": Lesson(
        "How few themes? (γ)",
        "**γ** is a tax on themes. At a low γ, the completion can afford separate themes for each "
        "language. At a high one, it can afford hardly any. We keep 20 pairs, and raise γ.",
        "Where will accuracy be highest?",
        ("At the lowest γ", "Somewhere between", "At the highest γ"),
        "Low-rank strength γ",
        tuple(
            Condition("DMMC", gamma, 20, CompletionConfig(gamma)) for gamma in (0.1, 1, 2.2, 3, 6)
        ),
        conclusions.gamma,
        Explore("more values of γ, with 20 pairs", "sensitivity", "at=20"),
    ),
    "mu": Lesson(
        "Pushing weights to zero (μ)",
        "A real text uses few words, so most of its word weights are zero. **μ** pushes the "
        "completed weights towards zero too, the guessed ones included. We keep 50 pairs, and "
        "raise μ.",
        "What will a strong push do to accuracy?",
        ("Raise it", "Nothing that we can measure", "Lower it"),
        "Sparsity μ",
        tuple(Condition("DMMC", mu, 50, CompletionConfig(mu=mu)) for mu in (0, 1e-4, 1e-3, 3e-3)),
        conclusions.mu,
        Explore("more values of μ, with 50 pairs", "sensitivity", "param=mu&at=50"),
        asked=3e-3,
    ),
    "lambda": Lesson(
        "Matching the languages (λ)",
        "Both languages write about the same topics, so their average texts should look alike once "
        "the gaps are filled. **λ** pulls those two averages together, and needs no translation. "
        "We run it off (λ = 0) and on (λ = 1).",
        "When will matching help most?",
        ("With few pairs", "It is much the same throughout", "With many pairs"),
        _PAIRS_TITLE,
        tuple(
            Condition(f"λ = {lam:g}", pairs, pairs, CompletionConfig(lam=lam))
            for lam in (0.0, 1.0)
            for pairs in (10, 20, 200)
        ),
        conclusions.lam,
        Explore("a small corpus with and without matching", "inside", "stage=4"),
        logarithmic=True,
        seeds=10,
    ),
    "active": Lesson(
        "Choosing pairs, and one seed",
        "**Random** draws its pairs by lot. **Active (paper)** buys the texts that keep the two "
        "languages furthest apart, and **Active (ours)** those that should teach the classifier "
        "most. A **seed** is one repeat of the experiment, with fresh texts and draws. We run ten.",
        "How many single seeds will put the three in another order than their means do?",
        ("None: one seed is enough", "One or two", "Three or more"),
        _PAIRS_TITLE,
        tuple(
            Condition(STRATEGIES[name].title, pairs, pairs, strategy=name)
            for name in ("random", "mmd", "design")
            for pairs in (10, 20, 30)
        ),
        conclusions.active,
        Explore("the three strategies, up to 30 pairs", "", "model=dmmc&k=10&rounds=3&round=3"),
        seeds=10,
        every_seed=True,
    ),
    "failure": Lesson(
        "Where it fails",
        "A translation shows how the English writers' words look in German. But suppose that "
        "German writers use other words for the same topics: only one topic word in ten is shared, "
        "where it was more than eight. We buy up to all 400 pairs.",
        "With every pair bought, how will they compare with writers who share their words?",
        ("Better", "The same: enough pairs make up for it", "Still worse"),
        _PAIRS_TITLE,
        tuple(
            Condition(line, pairs, pairs, simulation=simulation)
            for line, simulation in _SIMULATIONS.items()
            for pairs in (20, 100, 400)
        ),
        conclusions.failure,
        Explore(
            "writers with different words, up to 100 pairs",
            "",
            f"model=dmmc&round=5&overlap={_LOW_OVERLAP.overlap}&pin_a=model:dmmc",
        ),
        asked=400,
    ),
    "scanning": Lesson(
        "Scanning errors",
        "Zhou et al. (2016) start from scanned books, whose letters are often misread: *Nachricht* "
        "becomes *uachrioht*. To the computer, that is a different word. We keep 100 pairs, and "
        "misread ever more letters in all the German text.",
        "With one letter in ten misread, how much of the gain over guessing will be lost?",
        ("Under a fifth", "A good part", "Nearly all"),
        "Letters misread, in %",
        tuple(
            Condition(
                "DMMC", percent, 100, simulation=SimulatorConfig(scan_errors=percent / 100 or None)
            )
            for percent in (0, 5, 10, 30)
        ),
        conclusions.scanning,
        Explore(
            "one letter in ten misread, up to 100 pairs",
            "",
            "model=dmmc&round=5&scan_errors=0.1&pin_a=model:dmmc",
        ),
        asked=10,
    ),
    "transfer": Lesson(
        "Two kinds of transfer",
        "An English classifier can label each pair, which gives us a few labelled German texts. "
        "**Pairs alone** trains on just those. **Across tasks** first learns, from many small "
        "English tasks, how a word's counts should become its weight: know-how, and no words. "
        "**Across languages** is the completion, which links the words themselves.",
        "With 20 pairs, which kind of transfer will label more German texts?",
        ("Across tasks", "They are much the same", "Across languages"),
        _PAIRS_TITLE,
        tuple(
            Condition(line, pairs, pairs, method=method)
            for line, method in _TRANSFER_METHODS.items()
            for pairs in (20, 100)
        ),
        conclusions.transfer,
        Explore("what is learned across tasks", "weights"),
        asked=20,
        seeds=10,
    ),
    "shares": Lesson(
        "When the shares differ",
        "Matching (λ) assumes that both languages write about each topic equally often. Now up "
        "to 60% of the German writers take one topic, and the rest choose as before, so always "
        "naming it would be right seven times in ten. We keep 100 pairs, and run matching off, on, "
        "and on with the **labels** of 30 random German texts, which are then not scored.",
        "When most German texts share one topic, what will matching do, without the labels?",
        ("Still help", "Nothing that we can measure", "Hurt"),
        "German writers who take the same topic, in %",
        tuple(
            Condition(
                line,
                percent,
                100,
                CompletionConfig(lam=lam),
                SimulatorConfig(skew=percent / 100 or None),
                labels=labels,
            )
            for line, (lam, labels) in _MATCHING.items()
            for percent in (0, 30, 60)
        ),
        conclusions.shares,
        Explore(
            "uneven shares, with and without 30 labels",
            "",
            "model=dmmc&round=5&skew=0.6&labels=30&pin_a=model:dmmc,skew:0.6",
        ),
        asked=60,
    ),
    "words": Lesson(
        "Words or texts?",
        "A translator charges by the word, and most words of a text say nothing of its topic. So "
        "we could ask for **single words**, such as *bread*, chosen by what they are worth to the "
        "English classifier. But they come with no context. Against them stand **whole texts** "
        f"of about {_TEXT_WORDS} words, which Active (ours) chooses. Our simulated languages have "
        "few words, so real ones need more.",
        "For the price of two texts, which will label more German texts?",
        ("Single words", "They are much the same", "Whole texts"),
        "Words paid for, roughly",
        tuple(
            condition
            for texts in (1, 2, 4, 8)
            for words in [texts * _TEXT_WORDS]
            for condition in (
                Condition("Whole texts", words, texts, strategy="design"),
                Condition("Single words", words, words, strategy="words"),
            )
        ),
        conclusions.words,
        Explore(
            "single words against whole texts",
            "",
            "model=dmmc&strategy=random,design,words&k=10&round=5",
        ),
        asked=2 * _TEXT_WORDS,
        seeds=10,
    ),
}
