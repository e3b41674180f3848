"""The six views of one round."""

import pandas as pd
import streamlit as st

from htla.active.strategies import STRATEGIES
from htla.dashboard.components import widgets
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import escape_markdown, text_table
from htla.dashboard.runtime import live
from htla.dashboard.state import registry, session
from htla.reporting.charts.style import style_of
from htla.reporting.warnings import simulator_errors
from htla.teaching import charts, inspection, repeats
from htla.teaching.inspection import SHOWN_WORDS, K, RoundInspection
from htla.wording import plural


def _explain(title: str, text: str) -> None:
    st.container(key="explanation").markdown(f"**{title}** {text}")


def matrix(round_: RoundInspection) -> None:
    _explain(
        "Every text is a row, and every word a column.",
        "A mark means that the text uses the word. English texts have no German half, and "
        f"German texts no English half. Only the {plural(len(round_.matrix.pairs), 'pair')} that "
        f"were bought by round {round_.round} have both: they are the bridge.",
    )
    figure = charts.matrix_chart(round_, round_.observed_submatrix())
    plot(figure, "matrix", "The block matrix", 440)
    st.caption(
        "Labelled texts have a known topic. The pool is what could still be translated. The target "
        f"is what we want to label. {2 * SHOWN_WORDS} of {len(round_.vocabulary)} words are shown. "
        "For this picture only, words and texts are sorted by their true topic."
    )


def completion(round_: RoundInspection) -> None:
    snapshots = {snapshot.sweep: snapshot for snapshot in round_.snapshots}
    _explain(
        "The gaps are filled from a few shared themes.",
        "It starts from each language's own themes, lined up by the pairs, and each sweep lowers a "
        "cost F. Blue is rebuilt from known words, and orange is guessed, on a finer scale. γ is a "
        "tax that is taken off each theme's strength, so a weaker theme vanishes, and a stronger "
        "one keeps what is above the line.",
    )
    wanted = session.current_view().sweep
    sweep = max(number for number in snapshots if wanted is None or number <= wanted)
    st.select_slider("Sweep", snapshots, sweep, **widgets.binding("sweep", sweep))
    snapshot, final = snapshots[sweep], round_.completion
    left, middle, right = st.columns([6, 5, 5])
    with left:
        plot(charts.matrix_chart(round_, snapshot.submatrix), "matrix", "The completed matrix", 350)
    with middle:
        figure = charts.terms_chart(round_.snapshots, snapshot)
        plot(figure, "terms", "The terms of F by sweep", 350)
    with right:
        figure = charts.spectrum_chart(round_.snapshots, snapshot, final.problem.gamma)
        plot(figure, "spectrum", "The singular values against γ", 350)
    rank = len(snapshot.themes)
    cap = ", the most that the rank cap allows" if rank == round_.config.rank else ""
    reading = f"After {plural(sweep, 'sweep')}, F is {sum(snapshot.terms):.3f}, "
    reading += f"with {plural(rank, 'theme')}{cap}."
    if sweep < max(snapshots):
        reading += f" It ends at {final.objective:.3f}, with {plural(final.rank, 'theme')}."
    if not final.converged:
        reading += " The solver did not converge."
    st.container(key="reading").markdown(reading)


def words(round_: RoundInspection) -> None:
    _explain(
        "What did it guess?",
        "Nobody gave it a dictionary. The true translation below was never bought, and only this "
        "view reveals it.",
    )
    left, right = st.columns(2, gap="medium")
    with left:
        _document(round_)
    with right:
        _word(round_)


def _document(round_: RoundInspection) -> None:
    pool = round_.documents[round_.documents["role"] == "pool"]
    titles = dict(zip(pool["id"], pool["id"] + ": " + pool["source"], strict=True))
    chosen = widgets.menu("document", titles=titles, default=pool["id"].iloc[0])
    row = pool.index[pool["id"] == chosen][0]
    guess = inspection.imputed_words(round_, row)
    figure = charts.words_chart(guess.words, "Guessed weight, above the average text's")
    plot(figure, "guess", "The German words guessed for this text", 290)
    st.container(key="reading").markdown(
        f"{guess.words['in_translation'].sum()} of these {len(guess.words)} words (✓) are in "
        f"its true translation. Another text's has {guess.chance_hits:.1f} of them, on average."
    )
    st.markdown(f"**English:** {escape_markdown(pool['source'][row])}")
    st.markdown(f"**True translation:** {escape_markdown(inspection.true_translations()[chosen])}")
    st.caption(f"A bought one can differ. {simulator_errors(inspection.SIMULATION)}")


def _word(round_: RoundInspection) -> None:
    split = round_.matrix.source_columns
    names = [f"{'en' if n < split else 'de'}:{word}" for n, word in enumerate(round_.vocabulary)]
    titles = {
        name: f"{name[3:]} ({'English' if name[0] == 'e' else 'German'})" for name in sorted(names)
    }
    chosen = widgets.menu("word", titles=titles, default=names[round_.shown_columns[0]])
    nearest = inspection.neighbours(round_, names.index(chosen))
    figure = charts.words_chart(nearest, "Correlation in the completed matrix")
    plot(figure, "neighbours", "The nearest words in the other language", 290)
    st.markdown(
        f"The nearest to *{escape_markdown(chosen[3:])}* in the other language is "
        f"*{escape_markdown(nearest['word'][0])}*. Near words share a theme, and need not be "
        "translations."
    )


def space(round_: RoundInspection) -> None:
    _explain(
        "Each text is now a mix of themes, whatever its language.",
        "A classifier learns from the English texts here, so the German ones must lie among them. "
        "The matching term λ pulls the two languages' averages together.",
    )
    over_seeds, both = st.container(key="reading"), round_.with_and_without_matching
    for solution, column, key in zip(both, st.columns(2), ("matched", "unmatched"), strict=True):
        with column:
            lam = solution.problem.lam
            title = f"With matching, λ = {lam:g}" if lam else "Without matching"
            st.markdown(f"**{title}**, on the first seed")
            if solution.is_zero:
                st.warning("The completion is zero here.")
                continue
            projection = inspection.principal_projection(round_, solution)
            figure = charts.space_chart(projection.points)
            plot(figure, key, "Both languages in the shared space", 290)
            st.markdown(
                f"The gap MMD² is {solution.mmd:.2g}, and on this one seed "
                f"{projection.accuracy:.1%} are labelled correctly. This flat picture hides "
                f"{1 - projection.explained_variance:.0%} of the variation among "
                f"{plural(solution.rank, 'theme')}."
            )
    with over_seeds:
        call = registry.call(repeats.matching_accuracies, round_.rounds)
        if (accuracies := live.result_of(call)) is not None:
            summary = repeats.matching_summary(accuracies, round_.rounds.buyer)
            st.markdown(f"**{summary}** One seed, as below, can favour either.")
    st.caption("The lesson on λ has four times as many texts, and draws its pairs by lot.")


def picks(round_: RoundInspection) -> None:
    _explain(
        "Which texts should be translated next?",
        f"Each strategy scores every text of the pool, and takes {K}, shown in full colour. All "
        "three start here from the same pairs.",
    )
    scores = round_.scores.groupby("strategy", sort=False)
    for (name, strategy_scores), column in zip(scores, st.columns(len(scores)), strict=True):
        with column:
            st.markdown(f"**{STRATEGIES[name].title}**")
            figure = charts.scores_chart(strategy_scores, style_of(name))
            plot(figure, f"scores-{name}", "The pool's scores", 250)
            st.markdown(_why(name, strategy_scores))
    titles = {name: STRATEGIES[name].title for name in scores.groups}
    name = widgets.segments("look", "Show the picks of", titles, "design")
    chosen = scores.get_group(name).dropna(subset="pick").sort_values("pick")
    chosen["score"] = chosen["score"].map("{:.3f}".format)
    _table(chosen, id="Text", score="Score", source="English")


def _why(name: str, scores: pd.DataFrame) -> str:
    picked = scores["pick"].notna()
    if scores["score"].nunique() == 1:
        return "Every text has the same score, so the lot decides."
    passed_over = (scores["score"][~picked] > scores["score"][picked].min()).sum()
    rule = f"The score is {STRATEGIES[name].score_description}."
    if not passed_over:
        return f"{rule} It takes the highest."
    return (
        f"{rule} Each pick lowers the scores of texts like it, so it passes over "
        f"{plural(passed_over, 'text')} that began above its lowest pick."
    )


def result(round_: RoundInspection) -> None:
    targets = round_.results()
    correct = targets["label"] == targets["predicted"]
    topics = sorted({*targets["label"], *targets["predicted"]})
    counts = pd.crosstab(targets["label"], targets["predicted"]).reindex(
        topics, columns=topics, fill_value=0
    )
    _explain(
        f"It labels {correct.sum()} of {len(targets)} German texts correctly, or "
        f"{correct.mean():.1%}.",
        f"Guessing would get {1 / len(topics):.0%}. It never saw a German label: those are used "
        "only now, to mark it. The diagonal is what it got right.",
    )
    left, examples = st.columns([2, 3], gap="medium")
    with left:
        plot(charts.confusion_chart(counts), "confusion", "The confusion matrix", 360)
    with examples:
        for title, rows in {"Right": targets[correct], "Wrong": targets[~correct]}.items():
            st.markdown(f"**{title}: the first {min(len(rows), 3)} of {len(rows)}**")
            _table(rows[:3], target="German", label="Topic", predicted="Labelled as")


def _table(rows: pd.DataFrame, **titles: str) -> None:
    text_table(rows[list(titles)].rename(columns=titles))
