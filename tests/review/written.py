"""A file written back, with no run."""

from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.review.formats.writing import write_back
from s3e_core.text.languages import Pair


def back(name, data, edits, pair=None, **reading):
    """The file with `edits`, keyed by row, written back into it."""
    corpus = read_corpus(File(name, data), Reading(pair=pair and Pair(*pair), **reading))
    return write_back(corpus.originals[0], corpus.pair or Pair("en", "de"), edits)
