import pytest
from test_systems import broken_run

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("measure", "answer", "verdict"),
    [
        ("edits", "Yes, lower is better", "(lower is better), deepl is clearly ahead"),
        ("findings", "No, higher is better", "(higher is better), gpt is clearly ahead"),
    ],
)
def test_one_click_answers_whether_scores_run_backwards(
    app, scored, write, measure, answer, verdict
):
    run, hter = broken_run(scored, write)
    run.label(hter, "edits")
    app.open("systems", run="run", measure=measure).sees("These scores seem to run backwards")
    assert "clearly ahead" not in app.page.get_by_test_id("stMain").inner_text()
    app.click(answer).sees(verdict)
