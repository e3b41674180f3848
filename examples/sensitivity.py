"""How much does matching the languages (λ) matter when pairs are few? The data is simulated."""

import htla

records = htla.sweep("sim:en-de", param="lam", values=[0, 0.1, 1, 10], pairs=20, seeds=5)

print(htla.summarize(records)[["value", "accuracy", "low", "high", "mmd"]].round(4))
htla.plot(records).write_html("sensitivity.html")
