"""What visitors to this server may do, as the operator set it on the command line."""

import ipaddress
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from s3e_core.config.settings import NO_MODEL, Settings
from s3e_core.errors import InputError

_VARIABLE = "S3E_POLICY"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True, slots=True)
class Policy:
    """With `models` set, the server is shared: visitors may name those models and no others."""

    read_only: bool = False
    models: tuple[str, ...] | None = None
    judge_endpoint: str | None = None  # of the language model that Review may ask
    judge_model: str | None = None

    @classmethod
    def current(cls) -> "Policy":
        return cls(**json.loads(os.environ.get(_VARIABLE, "{}")))

    def install(self) -> None:
        os.environ[_VARIABLE] = json.dumps(asdict(self))

    def require_writable(self) -> None:
        if self.read_only:
            raise InputError(
                "This server is read-only. Run `s3e` on your own machine to score or mark."
            )

    def with_judge(self, settings: Settings) -> Settings:
        """A shared server goes without a judge that its operator didn't allow."""
        if self.models is None:
            return settings
        model = settings.entailment_model
        return replace(settings, judge=model if model in self.models else NO_MODEL)

    def require_allowed(self, names: Iterable[str | None], endpoint: str | None = None) -> None:
        """None stands for a model that would be chosen automatically."""
        self.require_writable()
        if self.models is not None and (endpoint or any(n not in self.models for n in names)):
            raise InputError(
                f"This server allows only these models: {', '.join(self.models) or 'none'}. "
                "Its operator can add one with --allow-model."
            )
