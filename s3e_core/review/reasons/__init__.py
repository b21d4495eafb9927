"""What is suspected of a translation, in plain words, and which words it concerns."""

from s3e_core.review.reasons.catalog import REASONS, Reason
from s3e_core.review.reasons.stored import reason_names, reasons_of

__all__ = ["REASONS", "Reason", "reason_names", "reasons_of"]
