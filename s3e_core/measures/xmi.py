"""Cross-mutual information (Bugliarello et al., ACL 2020), and the data features set against it."""

from collections.abc import Sequence

import numpy as np

from s3e_core.records.draws import Array


def xmi(language_model_bits: Array, translation_bits: Array) -> Array:
    """H_LM(T) − H_MT(T | S) for each sentence, in bits. The mean over sentences is the XMI."""
    return np.asarray(language_model_bits, np.float64) - translation_bits


def data_features(source: Sequence[str], target: Sequence[str]) -> dict[str, float]:
    """From each side's running words."""
    source_types, target_types = set(source), set(target)
    ttr_src, ttr_tgt = len(source_types) / len(source), len(target_types) / len(target)
    return {
        "word_number_ratio": len(source) / len(target),
        "ttr_src": ttr_src,
        "ttr_tgt": ttr_tgt,
        "d_ttr": (1 - ttr_src / ttr_tgt) ** 2,
        "word_overlap": len(source_types & target_types) / (len(source_types) + len(target_types)),
    }
