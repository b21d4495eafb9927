"""XMI by direction, and the XMI paper's analyses of it."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import stats

from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.difficulty_contrasts import (
    Contrast,
    could_be_lowest,
    share,
    shared_sentences,
)
from s3e_core.analysis.difficulty_terms import FEATURE_NAMES
from s3e_core.analysis.difficulty_words import direction_words, least_helped
from s3e_core.analysis.overlap import overlap_metrics
from s3e_core.analysis.significance import Estimate, mean, mean_interval
from s3e_core.config.paths import DATA
from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, counted
from s3e_core.formats.parallel import coverage_warnings, unread_warnings
from s3e_core.measures.xmi import data_features
from s3e_core.records.draws import Array
from s3e_core.runtime.hub import parted
from s3e_core.store.run import Run
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair, language_name
from s3e_core.text.words import words

PUBLISHED_CREDIT = (
    "Published figures for Europarl, from Bugliarello, Mielke, Anastasopoulos, Cotterell and "
    "Okazaki (ACL 2020). They were not measured here."
)
_TERMS = ("h_lm", "h_mt", "xmi")
_EXACT = 8  # directions, which have 40,320 orders
_UNEVEN = 2  # the same sentences should cost about the same bits in any language


@dataclass(frozen=True, slots=True)
class Difficulty:
    """`table` has a row for each direction: src, tgt, h_lm, h_mt and xmi in bits a sentence."""

    table: pd.DataFrame
    notes: list[str]
    warnings: list[str]
    run: XmiRun | None = None

    @property
    def languages(self) -> list[str]:
        """English first, and the rest by name."""
        codes = {*self.table["src"], *self.table["tgt"]}
        return sorted(codes, key=lambda code: (code != "en", language_name(code)))

    @property
    def hub(self) -> str | None:
        """The one language that is in every direction, if there is just one."""
        sides = zip(self.table["src"], self.table["tgt"], strict=True)
        hubs = set.intersection(*map(set, sides))
        return hubs.pop() if len(hubs) == 1 else None

    @property
    def directions(self) -> pd.DataFrame:
        """`table`, indexed by names such as en-de."""
        return self.table.set_index(self.table["src"] + "-" + self.table["tgt"])

    @property
    def models(self) -> str | None:
        """A sentence that names what measured it."""
        if not self.run:
            return None
        translators, lms = (", ".join(self.run.model_names(role)) for role in ("model", "lm"))
        lm = f"{lms} as the language model" if lms else "as its own language model"
        said = f"Measured with {translators}, {'and ' * bool(lms)}{lm}."
        rounding = " Its fast precision can move a sentence by several bits."
        return said + rounding if self.run.settings.precision == "fast" else said

    def pair(self, direction: str) -> Pair:
        require_choice(direction, list(self.directions.index), "direction")
        return Pair(*self.directions.loc[direction, ["src", "tgt"]])

    def measured(self) -> XmiRun:
        if not self.run:
            raise InputError("The published figures are means: they come with no sentences.")
        return self.run

    def sentences(self, direction: str) -> pd.DataFrame:
        """Both texts of each sentence and their bits, in the order of the files.

        `words` lists each word's `text` and `xmi`, and last the sentence's end, with no text.
        """
        run, pair = self.measured(), self.pair(direction)
        listed = [
            [{"text": word.text, "xmi": float(word.xmi)} for word in own] if own else None
            for own in direction_words(run, *pair)
        ]
        return run.sentences(*pair).assign(words=pd.Series(listed, dtype=object))

    def words(self, direction: str) -> pd.DataFrame:
        """The distinct words of a direction, from those that the source helps least."""
        if lacking := self.lacks_words(direction):
            raise InputError(lacking)
        return least_helped(self.measured(), *self.pair(direction))

    def lacks_words(self, direction: str) -> str | None:
        """Why some of its sentences can't be shown word by word."""
        run, pair = self.measured(), self.pair(direction)
        if {str(pair), pair.target} & {*run.settings.supplied}:
            return f"{pair.names} has no words: its files give only each sentence's total."
        if any(
            run.term(side, pair.target)["token_bits"].isna().any() for side in ("", pair.source)
        ):
            return (
                f"{pair.names} has no words: the version that measured it kept only each "
                "sentence's total. Measure it again under another name."
            )
        return None

    def extremes(self) -> str:
        """Names the hardest and the easiest direction, each only if its lead is clear."""
        xmi = self.table["xmi"]
        hardest, easiest = (
            f"{Pair(row.src, row.tgt).names} ({row.xmi:.1f} bits)"
            for row in self.table.loc[[xmi.idxmin(), xmi.idxmax()]].itertuples()
        )
        if len(self.table) == 1:
            return f"One direction was measured: {hardest}."
        spread = f"XMI runs from {xmi.min():.1f} to {xmi.max():.1f} bits"
        if not self.run:
            return f"{spread}. These are means alone, so no lead among them can be tested."
        values = np.column_stack([self.run.sentences(*pair)["xmi"] for pair in self.run.directions])
        rivals = could_be_lowest(values).sum()
        said = (
            f"{hardest} is clearly the hardest direction."
            if rivals == 1
            else f"{spread}, but no direction is clearly the hardest: {rivals} of the "
            f"{len(xmi)} could be."
        )
        is_clear = len(xmi) > 2 and could_be_lowest(-values).sum() == 1
        return f"{said} {easiest} is clearly the easiest." if is_clear else said

    def test(self, first: str, second: str) -> Contrast:
        """One direction's XMI less another's."""
        self.measured()
        if first == second:
            raise InputError(f"{first} is given twice. Give two directions.")
        gap = self._gap(self.pair(first), self.pair(second))
        return Contrast.of(first, second, gap, len(self.table))

    def _gap(self, first: Pair, second: Pair) -> Estimate:
        if self.run:
            ours, theirs = (self.run.sentences(*pair)["xmi"] for pair in (first, second))
            return mean((ours - theirs).to_numpy())
        xmi = self.directions["xmi"]
        return Estimate(xmi[str(first)] - xmi[str(second)], np.nan, 0)

    def asymmetry(self) -> pd.DataFrame:
        """A→B less B→A, wherever both were measured."""
        pairs = [*map(self.pair, self.directions.index)]
        gaps = {p: self._gap(p, back) for p in pairs if (back := Pair(*p[::-1])) in pairs}
        if not gaps:
            raise InputError("No two languages were measured in both directions.")
        return _cells(gaps, "difference", tests=len(gaps) // 2)

    def shares(self) -> pd.DataFrame:
        """XMI over H_LM: the share of a translation's bits that its source gives."""
        found = {}
        for direction, row in self.directions.iterrows():
            own = self.run.sentences(row.src, row.tgt) if self.run else row.to_frame().T
            found[self.pair(direction)] = share(*own[["xmi", "h_lm"]].to_numpy(float).T)
        return _cells(found, "share")

    def less(self, other: "Difficulty") -> pd.DataFrame:
        """This run's XMI less another's, on the directions and the `n` sentences that both have."""
        ours, theirs = self.measured(), other.measured()
        gaps = {
            pair: (both["xmi"] - both["xmi_other"]).to_numpy()
            for pair in ours.directions
            if pair in theirs.directions
            and len(both := shared_sentences(ours.sentences(*pair), theirs.sentences(*pair)))
        }
        if not gaps:
            raise InputError(
                f"'{ours.name}' and '{theirs.name}' have no sentence of any direction in common. "
                "Measure both models on the same texts."
            )
        cells = _cells({pair: mean(own) for pair, own in gaps.items()}, "difference", len(gaps))
        return cells.assign(n=[*map(len, gaps.values())])

    def against_s3e(self, direction: str, sampled: Run) -> pd.DataFrame:
        """The sentences that a scoring run has drawn for, with their S3E and their `row` in it."""
        pair, measure = self.pair(direction), f"s3e_{sampled.settings.similarities[0]}"
        models = (
            self.measured().manifest.models[f"model:{pair}"],
            sampled.manifest.models.get("model"),
        )
        ours, theirs = (parted(str(model))[0] for model in models)
        if ours != theirs:
            raise InputError(
                f"'{sampled.name}' was not drawn from {ours}, which measured {pair.names}. "
                "Delete that run to sample the direction anew."
            )
        drawn = sampled.texts[["source"]].assign(s3e=measure_table(sampled).get(measure, np.nan))
        drawn = drawn.reset_index(names="row").dropna().drop_duplicates("source")
        table = self.measured().sentences(*pair).merge(drawn, on="source")
        if sampled.pair != pair or table.empty:
            raise InputError(f"'{sampled.name}' has no draws for the sentences of {pair.names}.")
        return table.assign(share=table["xmi"] / table["h_lm"])

    def around(self, pivot: str = "en") -> pd.DataFrame:
        """For each other language, XMI into and out of the pivot, and out less into."""
        xmi, rows = self.table.set_index(["src", "tgt"])["xmi"], []
        for source, language in xmi.index:
            if source == pivot and (language, pivot) in xmi.index:
                into, out = xmi[language, pivot], xmi[pivot, language]
                gap = self._gap(Pair(pivot, language), Pair(language, pivot))
                rows.append((language, into, out, out - into, *gap.interval))
        columns = ["language", "into", "out_of", "difference", "low", "high"]
        return pd.DataFrame(rows, columns=columns).sort_values("difference", ignore_index=True)

    def summary(self, pivot: str = "en") -> str | None:
        paired, name = self.around(pivot), language_name(pivot)
        if paired.empty:
            return None
        differences = paired["difference"].to_numpy()
        over, sample = "languages", differences
        if self.run:
            over, run = "sentences", self.run
            sample = np.mean(
                [
                    run.sentences(pivot, x)["xmi"] - run.sentences(x, pivot)["xmi"]
                    for x in paired["language"]
                ],
                axis=0,
            )
        ways = f"out of {name} than into it"
        if differences.mean() < 0:
            ways, differences, sample = f"into {name} than out of it", -differences, -sample
        low, high = mean_interval(sample)
        interval = f" (95% interval over {over}: {low:+.1f} to {high:+.1f})" * (len(sample) > 1)
        return (
            f"XMI is higher {ways} for {(differences > 0).sum()} of "
            f"{len(paired)} languages. The mean difference is {differences.mean():+.1f} bits"
            f"{interval}."
        )

    def correlations(self, pivot: str = "en") -> pd.DataFrame:
        """BLEU and each feature against XMI. `p_…` is Bonferroni-corrected within each group."""
        into, out = self.table["tgt"] == pivot, self.table["src"] == pivot
        features = [column for column in self.table if column in FEATURE_NAMES]
        groups = []
        for group, chosen in (("into", into), ("out of", out), ("both", into | out)):
            part, rows = self.table[chosen], []
            for feature in features:
                known = part[[feature, "xmi"]].dropna()
                row = {"feature": feature, "directions": group, "n": len(known)}
                for name, sides in (("spearman", known.rank()), ("pearson", known)):
                    varies = len(known) > 3 and (known.nunique() > 1).all()
                    result = _correlated(*sides.to_numpy().T) if varies else (np.nan, np.nan)
                    row[name], row[f"p_{name}"] = result
                rows.append(row)
            frame = pd.DataFrame(rows)
            for column in ("p_spearman", "p_pearson"):
                frame[column] = (frame[column] * frame[column].count()).clip(upper=1)
            groups.append(frame)
        return pd.concat(groups, ignore_index=True)

    def correlation_table(self, pivot: str = "en", statistic: str = "spearman") -> pd.DataFrame:
        """As the paper prints it: a feature to a row, a star for significance, a dash for none."""
        name = language_name(pivot)
        titles = {"into": f"Into {name}", "out of": f"Out of {name}", "both": "Both"}
        columns: dict[str, dict[str, str]] = {title: {} for title in titles.values()}
        for row in self.correlations(pivot).to_dict("records"):
            star = " *" if row[f"p_{statistic}"] < 0.05 else ""
            cell = "–" if np.isnan(row[statistic]) else f"{row[statistic]:.2f}{star}"
            columns[titles[row["directions"]]][FEATURE_NAMES[row["feature"]]] = cell
        return pd.DataFrame(columns).rename_axis("Feature").reset_index()


def _cells(estimates: dict[Pair, Estimate], name: str, tests: int = 0) -> pd.DataFrame:
    """A row for each direction. With `tests`, `p` allows for so many by Bonferroni's rule."""
    rows = [(*pair, each.value, *each.interval) for pair, each in estimates.items()]
    table = pd.DataFrame(rows, columns=["src", "tgt", name, "low", "high"])
    p = np.minimum([each.p * tests for each in estimates.values()], 1)
    return table.assign(p=p) if tests else table


def _correlated(x: Array, y: Array) -> tuple[float, float]:
    """Pearson's r, and its two-sided p. Few directions are tested by every order of them."""
    r, p = stats.pearsonr(x, y)
    if len(x) <= _EXACT:
        products = np.abs(np.array(list(permutations(y - y.mean()))) @ (x - x.mean()))
        p = np.mean(products >= products[0] * (1 - 1e-9))
    return r, p


def published() -> Difficulty:
    return Difficulty(pd.read_csv(DATA / "xmi-published.csv"), [PUBLISHED_CREDIT], [])


def difficulty(run: XmiRun) -> Difficulty:
    if not len(run.kept):
        cause = "is blank or too long in some language" if run.finished else "is still waiting"
        raise InputError(f"Every sentence of '{run.name}' {cause}, so there is nothing to show.")
    running = {
        language: [word for row in run.kept for word in words(texts[row])] or [""]
        for language, texts in run.texts.items()
    }
    rows = []
    for source, target in run.directions:
        sentences = run.sentences(source, target)
        row: dict[str, object] = {"src": source, "tgt": target, **sentences[list(_TERMS)].mean()}
        for term in _TERMS:
            row[f"{term}_low"], row[f"{term}_high"] = mean_interval(sentences[term].to_numpy())
        row["n"] = len(sentences)
        if run.settings.bleu:
            outputs = run.term(source, target)["translation"].tolist()
            row |= _surface_scores(outputs, sentences["reference"].tolist(), target)
        rows.append(row | data_features(running[source], running[target]))
    table = pd.DataFrame(rows)
    notes = [f"Every direction is scored on the same {len(run.kept):,} sentences."]
    if len(run.kept) == 1:
        notes = ["One sentence gives no interval, and says little about a direction."]
    if left_out := len(run.scored) - len(run.kept):
        notes.append(f"{left_out:,} more are blank or too long in some language, and are left out.")
    if waiting := len(run.manifest.directions) - len(run.directions):
        notes.append(f"{counted(waiting, 'added direction')} will show once all are scored.")
    elif not run.finished:
        notes.append(f"{len(run) - run.done:,} are not scored yet.")
    return Difficulty(table, notes, _warnings(run, table), run)


def _surface_scores(outputs: list[str], references: list[str], target: str) -> dict[str, float]:
    metrics = overlap_metrics(target, references)
    return {name: metric.corpus_score(outputs, None).score for name, metric in metrics.items()}


def _warnings(run: XmiRun, table: pd.DataFrame) -> list[str]:
    warnings = unread_warnings(run.manifest.unread)
    warnings += coverage_warnings(run.texts, run.manifest.directions)
    earlier = run.directions[: run.manifest.standing]
    if earlier and (lost := len(run.kept_for(earlier)) - len(run.kept)):
        warnings.append(
            f"Adding a language cost the earlier directions {counted(lost, 'sentence')}, too long "
            "or unscored in it, so their figures have changed. All directions share sentences."
        )
    terms = run.terms[run.terms["row"].isin(run.kept) & (run.terms["unknown"] > 0)]
    counts = terms.groupby("tgt")["row"].nunique().items()
    if listed := ", ".join(f"{count} {language_name(target)}" for target, count in counts):
        warnings.append(
            f"Some translations have characters that are unknown to the model ({listed}, of "
            f"{len(run.kept)} each). Those are not really predicted, so their bits are off."
        )
    h_lm = table.groupby("tgt")["h_lm"].first()
    for target, ratio in (h_lm / h_lm.min()).items():
        if ratio > _UNEVEN:
            warnings.append(
                f"The language model needs {ratio:.1f} times as many bits for "
                f"{language_name(target)} "
                f"as for {language_name(h_lm.idxmin())}. That inflates XMI into "
                f"{language_name(target)}: use a language model that knows both equally well."
            )
    if negative := [f"{r.src}-{r.tgt}" for r in table[table["xmi"] < 0].itertuples()]:
        warnings.append(
            f"XMI is negative for {', '.join(negative)}: the translator does worse with the source "
            "than the language model without it. Check the files' alignment and the models."
        )
    return warnings
