"""Limits on a reply's tokens: they end a loop, and leave room for thoughts."""

import pytest
from support import job_rows
from test_endpoint import about, hosted, server  # noqa: F401
from test_llm_judge import llm, penalties, reply  # noqa: F401

import s3e_core

LIMITS = ("max_tokens", "max_completion_tokens")
SPENT = {
    "in the reply": {"message": {"content": "<think>Hm"}, "finish_reason": "length"},
    "unreported": {"message": {"content": None}, "finish_reason": "length"},
    "nearly": {"message": {"content": "<think>Hm.</think>Hu"}, "finish_reason": "length"},
}


def limit_of(request):
    return next((request[name] for name in LIMITS if name in request), float("inf"))


@pytest.mark.parametrize("thoughts", SPENT)
def test_a_translator_that_thinks_only_over_some_sources_loses_no_draw(server, thoughts):  # noqa: F811
    server.change = lambda r, at: (
        about("dog", r) and at != 1 and limit_of(r) < 500 and SPENT[thoughts]
    )
    (draws,) = hosted(server).sample([("a dog", range(5))])
    assert ([d.text[:4] for d in draws.listed()], draws.flags) == (["Hund"] * 5, ())
    assert hosted(server).search(["a dog"])[0].text.startswith("Hund")
    hosted(server, max_length=9).search(["a dog"])
    assert limit_of(server.requests[-1]) == 9  # the user's own limit holds


def test_a_translator_that_skips_thinking_on_a_greeting_has_its_measures(server, scored):  # noqa: F811
    def answer(request, at):
        thought = {"message": {"content": f"<think>Hm.</think>Hund {at % 2}"}}
        if about("Hello", request):
            return None
        return SPENT["in the reply"] if limit_of(request) < 500 else thought

    server.change = answer
    run = scored([{"source": "A dog."}], model="m", endpoint=server.url, samples=4)
    assert (run.estimator, run.scores.column("draws")[0]) == ("x", 4)
    assert run.table()["s3e_chrf"][0] > 0


@pytest.mark.parametrize("refused", [None, *LIMITS])
def test_a_judge_that_loops_loses_that_segment_alone(llm, scored, s3e, refused):  # noqa: F811
    scored(job_rows(6))
    # With no limit, a loop outlasts the gateway in front of the model.
    llm.fail = lambda r: 400 if refused in r else about("near d", r) and limit_of(r) > 2000 and 504
    loop = {"message": {"content": '{"errors": [' * 99}, "finish_reason": "length"}
    llm.change = lambda r, _: loop if about("near d", r) else {"message": {"content": reply()}}
    assert "1 of the 6 segments" in s3e("judge", "run", "llm", *llm.options).err
    assert penalties().isna().tolist() == [row == 3 for row in range(6)]


def test_a_judge_that_takes_no_limit_still_judges(llm, scored):  # noqa: F811
    scored(job_rows(2))
    llm.fail = lambda request: 400 if set(LIMITS) & set(request) else None
    s3e_core.judge("run", "llm", endpoint=llm.url, model="m")
    assert penalties().notna().all()


@pytest.mark.parametrize("thoughts", SPENT)
def test_a_judge_that_thinks_gets_room_but_not_without_end(llm, scored, thoughts):  # noqa: F811
    scored(job_rows(6))
    whole = {"message": {"content": reply()}}
    llm.change = lambda r, _: SPENT[thoughts] if about("near d", r) or limit_of(r) < 5000 else whole
    s3e_core.judge("run", "llm", endpoint=llm.url, model="m")
    assert penalties().isna().tolist() == [row == 3 for row in range(6)]
    assert max(map(limit_of, llm.requests)) < 10_000
