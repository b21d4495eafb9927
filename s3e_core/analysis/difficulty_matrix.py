"""XMI by direction: the matrix of a run, and the sentences and words of each cell."""

from dataclasses import dataclass

import pandas as pd

from s3e_core.analysis.difficulty_words import direction_words, least_helped
from s3e_core.analysis.overlap import overlap_metrics
from s3e_core.analysis.significance import mean_interval
from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, counted
from s3e_core.formats.parallel import coverage_warnings, unread_warnings
from s3e_core.measures.xmi import data_features
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair, language_name
from s3e_core.text.words import words

_TERMS = ("h_lm", "h_mt", "xmi")
_UNEVEN = 2  # the same sentences should cost about the same bits in any language


@dataclass(frozen=True, slots=True)
class Matrix:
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
        terms = (run.term(side, pair.target) for side in ("", pair.source))
        if any(term["token_bits"].isna().any() for term in terms):
            return (
                f"{pair.names} has no words: the version that measured it kept only each "
                "sentence's total. Measure it again under another name."
            )
        return None


def summed_up(run: XmiRun) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The table, notes and warnings of its `Matrix`."""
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
            for name, metric in overlap_metrics(target, sentences["reference"].tolist()).items():
                row[name] = metric.corpus_score(outputs, None).score
        rows.append(row | data_features(running[source], running[target]))
    notes = [f"Every direction is scored on the same {len(run.kept):,} sentences."]
    if len(run.kept) == 1:
        notes = ["One sentence gives no interval, and says little about a direction."]
    if left_out := len(run.scored) - len(run.kept):
        notes.append(f"{left_out:,} more are blank or too long in some language, and are left out.")
    if waiting := len(run.manifest.directions) - len(run.directions):
        notes.append(f"{counted(waiting, 'added direction')} will show once all are scored.")
    elif not run.finished:
        notes.append(f"{len(run) - run.done:,} are not scored yet.")
    return (table := pd.DataFrame(rows)), notes, _warnings(run, table)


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
    for name, ratio in (h_lm / h_lm.min()).rename(language_name).items():
        if ratio > _UNEVEN:
            warnings.append(
                f"The language model needs {ratio:.1f} times as many bits for {name} as for "
                f"{language_name(h_lm.idxmin())}. That inflates XMI into {name}: use a language "
                "model that knows both equally well."
            )
    if negative := [f"{r.src}-{r.tgt}" for r in table[table["xmi"] < 0].itertuples()]:
        warnings.append(
            f"XMI is negative for {', '.join(negative)}: the translator does worse with the source "
            "than the language model without it. Check the files' alignment and the models."
        )
    return warnings
