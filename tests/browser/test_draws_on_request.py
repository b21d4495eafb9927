import pytest
from tiny import SENTENCES

import s3e_core

pytestmark = pytest.mark.browser


def test_the_explorer_gets_draws_for_one_segment(app, tiny, write):
    options = {"model": str(tiny("t5")), "similarities": ("chrf",), "max_length": 6}
    file = write("in.txt", SENTENCES)
    s3e_core.score(file, pair="en-de", name="quick", samples=0, device="cpu", **options)
    app.open("explorer", run="quick", segment=2).click("Get its 128 draws")
    app.sees(f"1 of {len(SENTENCES)} segments have their 128 draws")
    app.sees("Similarity between the texts")
    assert s3e_core.open_run("quick").scores.column("draws").nonzero()[0].tolist() == [1]


def test_new_run_draws_for_a_share(app, tiny, write):
    app.open("new_run").upload(write("some.txt", SENTENCES)).select("Into", "German")
    app.select("Translation model", tiny("t5")).click("embedding").click("entities")
    app.type("Draws for each segment", "2").type("Segments that get draws, %", "40")
    app.click("Start scoring").sees("some is finished")
    app.sees("2 of 5 segments have their 2 draws")
