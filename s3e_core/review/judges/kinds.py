"""The built-in judges. Listing them loads none."""

from dataclasses import dataclass

from s3e_core.config.settings import Column


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgeKind:
    label: str
    module: str  # with its `Judge` class; a leading dot puts it beside the other judges
    columns: tuple[Column, ...]


JUDGES = {
    "entailment": JudgeKind(
        label="Entailment",
        module=".entailment",
        columns=(
            Column(
                "contradiction",
                "Contradiction",
                "How likely an entailment model finds it that the meaning has changed.",
            ),
        ),
    ),
    "llm": JudgeKind(
        label="Language model",
        module=".llm",
        columns=(
            Column(
                "llm_penalty",
                "Language model's penalty",
                "25, 5 and 1 for each critical, major and minor error that it finds, up to 25.",
            ),
        ),
    ),
    "metricx": JudgeKind(
        label="MetricX-24",
        module=".metricx",
        columns=(
            Column(
                "metricx", "MetricX-24", "The penalty, from 0 to 25, that it expects of raters."
            ),
        ),
    ),
}
