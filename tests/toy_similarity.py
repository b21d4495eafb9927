"""A whole similarity: texts are alike if their lengths are."""

import numpy as np


def compare(records, _sources, _context):
    done = []
    for record in records:
        lengths = np.array([len(text) + 1 for text in record.texts])
        alike = np.minimum.outer(lengths, lengths) / np.maximum.outer(lengths, lengths)
        done.append(record.with_distances("length", 1 - alike))
    return done
