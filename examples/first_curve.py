"""A first curve: does choosing what to translate beat drawing it by lot? The data is simulated."""

import htla

records = htla.run("sim:en-de", strategy=["random", "design"], model="dmmc", k=5, rounds=4, seeds=5)

summary = htla.summarize(records)
print(summary[["strategy", "pairs", "accuracy", "low", "high", "gain"]].round(3))
htla.plot(records).write_html("first_curve.html")
