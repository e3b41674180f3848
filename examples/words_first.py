"""Single words against documents, for the same money. The data is simulated.

For real data, put in "nusax:english-buginese", whose words GATITOS translates.
"""

import htla

records = htla.run(
    "sim:en-tr",
    strategy=["random", "design", "mixed"],
    pay="word",
    price=0.1,
    word_price=0.2,  # A word on its own costs as much as two in running text.
    k=5,
    rounds=6,
    seeds=3,
)

summary = htla.summarize(records)
print(summary[["strategy", "terms", "money", "accuracy", "saved", "saved_bound"]].round(2))
htla.plot(records).write_html("words_first.html")
