"""A language model's list of errors, checked and read as a verdict. It is only ever shown."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, ValidationError

from s3e_core.review.findings.case import Case
from s3e_core.review.findings.catalog import found_by
from s3e_core.review.findings.records import Finding, Severity, Verdict
from s3e_core.review.judges.mqm import LOWER, WEIGHTS, Error, error_finding, penalty, places

CATEGORIES = ("accuracy", "omission", "terminology", "fluency", "style", "locale")
_LABEL = "The language model"
_MISQUOTED = Finding(
    "It names an error in words that this segment doesn't have, so that error doesn't count.",
    name="llm_misquote",
    label=f"{_LABEL} misquotes",
    severity=Severity.CAUTION,
)


def _closed(**properties: Any) -> dict[str, Any]:
    """OpenAI's strict mode takes only objects that require all their keys, and allow no other."""
    shape = {"type": "object", "properties": properties, "required": list(properties)}
    return shape | {"additionalProperties": False}


_TEXT = {"type": "string"}
SCHEMA = _closed(
    errors={
        "type": "array",
        "items": _closed(
            text=_TEXT,
            category=_TEXT | {"enum": list(CATEGORIES)},
            severity=_TEXT | {"enum": list(WEIGHTS)},
            why=_TEXT,
        ),
    },
    suggestion=_TEXT,
)


class _Error(Error):
    category: Annotated[str, LOWER] = ""
    why: str = ""


class Answer(BaseModel):
    errors: list[_Error]
    suggestion: str | None = None

    @classmethod
    def read(cls, reply: str) -> "Answer | None":
        """None if it is malformed. A model that no schema binds may put a fence around it."""
        try:
            return cls.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
        except ValidationError:
            return None

    def verdict(self, case: Case) -> Verdict:
        """The gravest error comes first, and carries the fix."""
        errors = sorted(self.errors, key=lambda error: -WEIGHTS[error.severity])
        placed = [(e.severity, finding) for e in errors if (finding := _finding(e, case))]
        findings = [finding for _, finding in placed]
        if findings:
            findings[0] = replace(findings[0], fix=self._fix(case))
        findings += [_MISQUOTED] * (len(placed) < len(errors))
        return Verdict({"llm_penalty": penalty(s for s, _ in placed)}, tuple(findings))

    def _fix(self, case: Case) -> str | None:
        """None if it changes nothing, or would break a tag or a placeholder."""
        fix, held = (self.suggestion or "").strip(), case.translation
        if fix in ("", held.strip()):
            return None
        fix = held.replace(held.strip(), fix, 1) if held.strip() else fix  # keeps outer spaces
        fixed = replace(case, segment=replace(case.segment, hypothesis=fix), translation=fix)
        return None if found_by("placeholders_differ", fixed) else fix


def _finding(error: _Error, case: Case) -> Finding | None:
    """None if it quotes words that neither text has. With no quote, it is about the whole."""
    quote = " ".join(error.text.split())
    source, translation = places(quote, case.segment.source), places(quote, case.translation)
    if quote and not (source or translation):
        return None
    is_of_source = source and ("omission" in error.category or not translation)
    spans = (source, ()) if is_of_source else ((), translation)
    kind = " ".join(f"{error.severity.title()} {error.category} error".split())
    where = f" at “{quote}”" if quote else ""
    sentence = " ".join(f"{kind}{where}. {error.why}".split())
    return error_finding("llm", _LABEL, error.severity, sentence, *spans)
