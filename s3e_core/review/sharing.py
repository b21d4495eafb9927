"""What others get of Review's annotations. All that is not listed here stays private."""

from s3e_core.analysis.sharing import only
from s3e_core.errors import counted
from s3e_core.hooks import SharedPart
from s3e_core.review.findings.stored import current_findings, project_of, write_findings
from s3e_core.review.terms.stored import memory_of, terms_fields, terms_of
from s3e_core.review.terms.termbase import Term
from s3e_core.review.versions.changes import changes_of
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run

_WHOLE = ("checks", "audit", "approval")  # they hold only settings and rows' numbers
_OF_A_TERM = ("source", "allowed", "forbidden", "exact")
_OF_SINCE = ("since", "new", "fine", "wrong", "taken_in", "unchanged", "removed")
_OF_FINDINGS = ("despite", "judged")  # a pack has the marks and the judges' verdicts too


def shared_part(run: Run) -> SharedPart:
    kept = {name: run.annotations.read(name, dict) for name in _WHOLE}
    kept |= {"memory": {}, "terms": {}, "since": {}}
    (terms, file), used, left_out = terms_of(run), _used_terms(run), []
    if pairs := len(memory_of(run).pairs):
        left_out += [
            f"the memory of {counted(pairs, 'translation')}, with the findings that need it"
        ]
    if used:
        kept["terms"] = terms_fields((Term(**only(term, _OF_A_TERM)) for term in used), file)
    if unused := len(terms) - len(used):
        left_out.append(counted(unused, "unused term"))
    if changes := changes_of(run):
        kept["since"] = only(changes, _OF_SINCE + _OF_FINDINGS)
        kept["since"]["changed"] = dict.fromkeys(changes.changed, ())
        if any(changes.changed.values()):
            left_out.append(f"the earlier texts from '{changes.since}'")
    if any(term.note for term in terms):
        left_out.append("the terms' notes")
    return SharedPart(kept, left_out, _pack_findings)


def _pack_findings(shared: Run, packed: Run) -> None:
    write_findings(packed, current_findings(shared))


@remembered
def _used_terms(run: Run) -> list[Term]:
    """Those that a source has, and those with no source that a translation or correction has."""
    terms = terms_of(run).terms
    if not terms:
        return []
    corrections = {mark.correction or "" for mark in run.annotations.marks.values()}
    used = _terms_in_texts(run) | _forbidden(run, corrections)
    return [term for term in terms if term in used]


@remembered
def _terms_in_texts(run: Run) -> set[Term]:
    termbase = project_of(run).termbase
    uses = [use for source in set(run.texts["source"]) for use in termbase.in_source(source)]
    return {use.term for use in uses} | _forbidden(run, set(run.texts["hypothesis"].dropna()))


def _forbidden(run: Run, texts: set[str]) -> set[Term]:
    termbase = project_of(run).termbase
    return {use.term for text in texts for use in termbase.forbidden_in(text, [])}
