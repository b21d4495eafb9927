"""One sentence's meanings, with nothing named or stored."""

from collections.abc import Iterator
from html import escape
from typing import Any

from s3e_core.api.arguments import PathLike, settings_from
from s3e_core.errors import InputError
from s3e_core.meanings.contrast import Contrast
from s3e_core.meanings.grouping import meanings_alpha
from s3e_core.meanings.records import Meanings
from s3e_core.meanings.segment import meanings_of
from s3e_core.records.flags import FLAG_HELP, Flag
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import parse_pair


class Explored(dict[str, Any]):
    """An item of `s3e meanings --json`, whose keys are attributes too. A notebook shows it."""

    def __init__(self, found: Meanings) -> None:
        super().__init__(id="1", **found.as_dict())
        self._found = found

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def _summary(self) -> str:
        return self._found.summary

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        for meaning in self._found.meanings:
            yield f"{meaning.share:.0%}", meaning.label, meaning.text
        if failed := self._found.not_translated:
            yield f"{failed.share:.0%}", failed.label, failed.why
        for fork in self._found.forks:
            options = " / ".join(f"{word or '(nothing)'} {n:.0%}" for word, n in fork.options)
            yield "fork", fork.source_word or "", options

    def __str__(self) -> str:
        rows = (f"{share:>5}  {label}: {text}" for share, label, text in self._rows())
        return "\n".join([self._found.source, self._summary(), *rows])

    def _repr_html_(self) -> str:
        cell = '<td style="text-align: start" dir="auto">{}</td>'.format
        rows = "".join(f"<tr>{''.join(map(cell, map(escape, row)))}</tr>" for row in self._rows())
        # Without these classes, a notebook reads text between dollar signs as LaTeX.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self._found.source)}</b></p>'
            f"<p>{escape(self._summary())}</p><table>{rows}</table></div>"
        )


class Contrasted(Explored):
    """The meanings with context. `without` has them without it, and `summary` the upshot."""

    def __init__(self, contrast: Contrast) -> None:
        super().__init__(contrast.within)
        self._contrast = contrast
        self.update(
            context=contrast.context,
            without=Explored(contrast.without),
            settled=contrast.is_settled,
            summary=contrast.summary,
        )

    def _summary(self) -> str:
        return self._contrast.summary

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        for before, after in zip(
            self._contrast.without.meanings, self._found.meanings, strict=True
        ):
            yield f"{before.share:4.0%} → {after.share:4.0%}", after.label, after.text


def explore(
    sentence: str,
    pair: str,
    *,
    translation: str | None = None,
    context: str | None = None,
    alpha: float | None = None,
    workspace: PathLike | None = None,
    device: str = "auto",
    **settings: Any,
) -> Explored:
    """The meanings and forks of one sentence. The models stay loaded for the next call.

    `context` is what comes before the sentence, or a note on it. It needs a chat or hosted model.
    """
    from s3e_core.pipeline.trying import one_sentence, try_sentence

    chosen = settings_from({"similarities": "embedding", "judge": "none"} | settings)
    if not isinstance(context, str | None):
        raise InputError("One sentence has no segments before it. Give `context` as text.")
    corpus, cache = (
        one_sentence(sentence, translation, context or ""),
        Workspace.at(workspace).cache,
    )
    tried = try_sentence(corpus, parse_pair(pair), chosen, cache, device)
    if not tried.compared.draws.picks:
        why = " ".join(FLAG_HELP[Flag(flag)] for flag in tried.flags)
        raise InputError(f"The sentence has no draws, so it has no meanings to show. {why}")
    similarity = chosen.similarities[0]
    if alpha is None:
        alpha = meanings_alpha(tried.plan.models.get("embedder"), similarity)
    if contrast := tried.contrast(alpha, similarity):
        return Contrasted(contrast)
    language = tried.plan.pair.target
    return Explored(meanings_of(tried.compared, sentence, language, alpha, similarity))
