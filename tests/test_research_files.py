"""The files of MT research, in every role, and as Windows and spreadsheets save them."""

import gzip
import json
import math

import pandas as pd
import pytest

import s3e_core
from s3e_core.config import limits
from s3e_core.errors import InputError
from s3e_core.formats import parallel
from s3e_core.formats.file import File, Reading
from s3e_core.formats.scores import read_labels

EN = ["A café opens.", "Bread, & cheese."]
DE = ["Ein Café öffnet.", "Brot, & Käse."]
ALT = ["Ein Lokal öffnet.", "Brot, dazu Käse."]
PAIRED = {"source": EN, "hypothesis": DE}


def flores(texts):
    return [{"id": n, "iso_639_3": "x", "text": t, "topic": "food"} for n, t in enumerate(texts)]


def reply(name, *texts, **more):
    choices = [{"message": {"role": "assistant", "content": text}, **more} for text in texts]
    return {"id": "batch", "custom_id": name, "response": {"body": {"choices": choices}}}


def fairseq(n):
    lines = [f"S-{n}\t{EN[n]}", f"T-{n}\t{ALT[n]}"]
    for text, bits in ((DE[n], "-0.5 -0.5"), (ALT[n], "-1 -1 -1"), (DE[n], "-0.5 -0.5")):
        lines += [f"H-{n}\t-0.5\t{text[:-1]} .", f"D-{n}\t-0.5\t{text}", f"P-{n}\t{bits}"]
    return lines


def sgml(root, texts, order=(0, 1)):
    documents = (f'<DOC docid="d{n}">\n<seg id=1> {texts[n]} </seg>\n</DOC>' for n in order)
    return [f'<{root} setid="a">', *documents, f"</{root}>"]


def vllm(n):
    likely = {"text": DE[n], "cumulative_logprob": -0.5, "logprobs": None}
    rare = {"text": ALT[n], "logprobs": {"token_logprobs": [-1.5, -0.5]}}
    return {"source": EN[n], "hypothesis": DE[n], "samples": [likely, rare, likely]}


def draws(likely, rare):
    return [
        [
            {"text": first, "count": 2, "logprob": pytest.approx(likely)},
            {"text": second, "count": 1, "logprob": pytest.approx(rare)},
        ]
        for first, second in zip(DE, ALT, strict=True)
    ]


FILES = {
    "src.en": EN,
    "out.de": DE,
    "alpha.txt": DE,
    "beta.txt": ALT,
    "wmt25.jsonl": [
        {"doc_id": f"news_#_{'ab'[n]}", "src_text": EN[n], "refs": {"refA": {"ref": ALT[n]}}}
        for n in (0, 1)
    ],
    "engine.jsonl": [{"doc_id": f"news_#_{'ab'[n]}", "hypothesis": DE[n]} for n in (1, 0)],
    "eng.jsonl": flores(EN),
    "deu.jsonl": flores(DE)[::-1],
    "deu.out": flores(DE)[::-1],
    "pp.jsonl": [
        {"lp": "en-de_DE", "segment_id": n + 1, "source": EN[n], "target": ALT[n]} for n in (0, 1)
    ],
    "hf.jsonl": [{"translation": {"de": DE[n], "en": EN[n]}} for n in (0, 1)],
    "deep.jsonl": [{"in": {"q": EN[n]}, "out": [{"a": DE[n]}]} for n in (0, 1)],
    "batch.jsonl": [reply(f"request-{n + 1}", DE[n]) for n in (1, 0)],
    "choices.jsonl": [reply(f"r{n}", DE[n], ALT[n], DE[n]) for n in (1, 0)],
    "vllm.jsonl": [vllm(0), vllm(1)],
    "generate.txt": ["12:00 | INFO | loading", *fairseq(1), *fairseq(0), "Generate test: BLEU"],
    "out.nbest": [  # three runs of one draw each, joined
        f"{n} ||| {texts[n]} ||| F0= {logprob} ||| -0.1"
        for texts, logprob in ((DE, -1.5), (ALT, -2.75), (DE, -1.5))
        for n in (0, 1)
    ],
    "mqm.seg.score": ["alpha\t-1.0", "alpha\tNone", "beta\t-5.0", "beta\t-0.1"],
    "long.csv": ["system,score", "alpha,-1", "alpha,", "beta,-5", "beta,-0.1"],
    "indexed.csv": ["id,system,score", "0,alpha,-1", "1,alpha,", "2,beta,-5", "3,beta,-0.1"],
    "others.csv": ["system,score", "A,-1", "A,", "B,-5", "B,-0.1"],
    "one.score": ["alpha\t-1.0", "alpha\t0"],
    "answers.jsonl": [{"custom_id": f"r{n}", "answer": DE[n]} for n in (1, 0)],
    "asked.jsonl": [{"custom_id": "ab"[n], "en": EN[n], "de": DE[n]} for n in (0, 1)],
    "dotted.tsv": ["source\tref.de", *(f"{EN[n]}\t{ALT[n]}" for n in (0, 1))],
    "scored.tsv": ["en\tde\tscore.de", *(f"{EN[n]}\t{DE[n]}\t1" for n in (0, 1))],
    "two.tsv": ["text\tanswer", *(f"{EN[n]}\t{DE[n]}" for n in (0, 1))],
    "menu.en": ["1 ||| Home ||| Help"],
    "own.jsonl": [vllm(n) | {"hypothesis_logprob": -0.5} for n in (0, 1)],
    "by_id.jsonl": [reply(str(n), DE[1 - n]) for n in (0, 1)],
    "back.jsonl": flores(EN[::-1])[::-1],
    "scores.jsonl": [{"id": 1, "score": 0.25}, {"id": 0, "score": 0.75}],
    "src.sgm": sgml("srcset", EN),
    "sys.sgm": sgml("tstset", [text.replace("&", "&amp;") for text in DE], (1, 0)),
    "named.csv": ["id;deepl;google", f"2.0;{DE[1]};x", f"1;{DE[0]};y"],
}
SAVED = {
    "plainly": lambda text: text.encode(),
    "by Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "with no last newline": lambda text: text[:-1].encode(),
}


@pytest.fixture
def saved(write, tmp_path, monkeypatch):
    def save(way="plainly"):
        monkeypatch.chdir(tmp_path)
        for name, rows in FILES.items():
            lines = (r if isinstance(r, str) else json.dumps(r, ensure_ascii=False) for r in rows)
            data = SAVED[way]("".join(f"{line}\n" for line in lines))
            write(name, data)
            write(f"{name}.gz", gzip.compress(data))

    return save


CASES = {
    "wmt25.jsonl --hypothesis engine.jsonl": PAIRED | {"reference": ALT},
    "eng.jsonl --reference deu.jsonl": {"source": EN, "reference": DE},
    "eng.jsonl --hypothesis deu.out --quality scores.jsonl": PAIRED | {"quality": [0.75, 0.25]},
    "src.en --hypothesis deu.jsonl": PAIRED,
    "pp.jsonl --hypothesis out.de": PAIRED | {"reference": ALT},
    "hf.jsonl --pair en-de": PAIRED,
    "src.en --hypothesis hf.jsonl --pair en-de": PAIRED,
    "deep.jsonl --column source=in.q --column hypothesis=out.0.a": PAIRED,
    "src.en --hypothesis batch.jsonl": PAIRED,
    "src.en --hypothesis choices.jsonl --sampled": PAIRED | {"samples": draws(None, None)},
    "vllm.jsonl": PAIRED | {"samples": draws(-0.5, -2)},
    "src.en --hypothesis vllm.jsonl": PAIRED | {"samples": draws(-0.5, -2)},
    "generate.txt": PAIRED | {"reference": ALT, "samples": [None, None]},
    "generate.txt --sampled": {"samples": draws(math.log(1 / 2), math.log(1 / 8))},
    "src.en --hypothesis generate.txt": PAIRED,
    "src.en --hypothesis out.nbest": PAIRED | {"samples": [None, None]},
    "pp.jsonl --hypothesis out.nbest --sampled": PAIRED | {"samples": draws(-1.5, -2.75)},
    "src.en --hypothesis alpha.txt --hypothesis beta.txt --quality mqm.seg.score": {
        "system": ["alpha", "beta"] * 2,
        "quality": [-1, -5, None, -0.1],
    },
    "src.en --hypothesis alpha.txt --hypothesis beta.txt --quality long.csv": {
        "quality": [-1, -5, None, -0.1]
    },
    "back.jsonl --hypothesis by_id.jsonl": PAIRED,
    "src.en --hypothesis beta.txt --quality mqm.seg.score": {"quality": [-5, -0.1]},
    "src.sgm --hypothesis sys.sgm": PAIRED | {"id": ["d0/1", "d1/1"]},
    "src.en.gz --hypothesis out.de.gz": PAIRED,
    "wmt25.jsonl.gz --hypothesis engine.jsonl.gz": PAIRED,
    "src.en --hypothesis named.csv --column hypothesis=deepl": PAIRED,
    "src.en --hypothesis answers.jsonl --column hypothesis=answer": PAIRED,
    "eng.jsonl --hypothesis batch.jsonl --column id=": PAIRED,
    "src.en --hypothesis deu.jsonl --column id=": {"hypothesis": DE[::-1]},
    "src.en --hypothesis alpha.txt --hypothesis beta.txt --quality indexed.csv --column id=": {
        "quality": [-1, -5, None, -0.1]
    },
    "asked.jsonl": PAIRED,
    "dotted.tsv --pair en-de": {"hypothesis": [None, None]},
    "scored.tsv": PAIRED,
    "menu.en": {"source": FILES["menu.en"]},
    "own.jsonl --hypothesis beta.txt": {"hypothesis": ALT, "hypothesis_logprob": [None, None]},
}


@pytest.mark.parametrize("way", SAVED)
def test_each_file_is_read_by_its_structure_in_any_role(s3e, saved, way):
    saved(way)
    for command, expected in CASES.items():
        rows = s3e("inspect", *command.split()).rows
        assert {name: [row.get(name) for row in rows] for name in expected} == expected, command


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("pp.jsonl --hypothesis out.de", "'target' is read as the reference"),
        ("pp.jsonl --hypothesis out.de --reference beta.txt", "'target' are not judged"),
        ("generate.txt", "--sampled"),
        ("src.en --hypothesis mqm.seg.score", "has 4 lines, for 2 segments"),
        ("src.en --hypothesis named.csv", "--column hypothesis=NAME"),
        ("src.en --hypothesis out.de --quality mqm.seg.score", "alpha, beta"),
        ("out.nbest", "no sources"),
        ("hf.jsonl", "--pair"),
        ("src.en --hypothesis out.de --hypothesis vllm.jsonl", "vllm.jsonl has draws"),
        ("src.en --hypothesis alpha.txt --hypothesis beta.txt --quality others.csv", "(A, B)"),
        ("src.en --hypothesis beta.txt --quality one.score", "the column 'alpha'"),
        ("src.en --hypothesis deu.jsonl", "in the order of its ids"),
        ("src.en --hypothesis two.tsv", "the column 'text'"),
    ],
)
def test_what_is_left_out_or_unclear_is_said(s3e, saved, command, said):
    saved()
    assert said in s3e("inspect", *command.split()).err


@pytest.mark.parametrize(
    ("name", "content", "status", "said"),
    [
        ("a.jsonl", [reply("r-1", "a"), reply("r-3", "b")], 2, "none numbered 2"),
        ("a.jsonl", [reply("x", "a"), reply("y", "b")], 2, "its line's number"),
        ("a.jsonl", [reply("0", "a"), {"custom_id": "1", "response": None}], 0, "1 request failed"),
        ("a.jsonl", [reply(n, "a", finish_reason="length") for n in "01"], 0, "2 texts were cut"),
        ("a.jsonl", [{"id": 1, "text": "a"}], 0, "no row for 1 segment, first '0'"),
        ("a.jsonl", [{"id": n, "text": "a"} for n in (1, 2)], 2, "the id '2'"),
        ("a.jsonl", [{"id": n, "src": "b", "mt": "a"} for n in (0, 1)], 2, "source of segment 1"),
        ("a.txt", ["0 ||| a ||| F0= -1 ||| -1", "b"], 2, "Line 2 of a.txt"),
        ("a.txt", ["1\ta", "2\tb"], 0, "Every line of a.txt has a tab"),
        ("a.sgm", ["<tstset><doc><seg>a<seg>b</seg>"], 2, "no </seg>"),
        ("a.gz", gzip.compress(b"a\nb\n")[:-5], 2, "a.gz can't be unpacked"),
        ("a.docx", b"PK\3\4\xff", 2, "a.docx is in a format that is not read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_translations_that_do_not_fit_are_named(s3e, write, name, content, status, said):
    outcome = s3e("inspect", write("en.jsonl", flores(EN)), "--hypothesis", write(name, content))
    assert (outcome.status, said in outcome.err) == (status, True), outcome.err


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_spreadsheet_of_one_column_keeps_its_blank_cells(s3e, write, tmp_path, suffix, header):
    options = [write("a.en", list("abc"))]
    for role, cells in (("hypothesis", [DE[1], None, DE[0]]), ("quality", [0.5, None, 1])):
        frame, path = pd.DataFrame({role: cells}), tmp_path / f"{role}.{suffix}"
        (frame.to_csv if suffix == "csv" else frame.to_excel)(path, header=header, index=False)
        options += [f"--{role}", path]
    rows = s3e("inspect", *options).rows
    assert [(r["hypothesis"], r.get("quality")) for r in rows] == [
        (DE[1], 0.5),
        ("", None),
        (DE[0], 1),
    ]


def test_a_spreadsheet_pads_the_lines_of_fairseq(s3e, write):
    padded = [line + "\t" * (2 - line.count("\t")) for line in fairseq(0)]
    (row,) = s3e("inspect", write("a.tsv", padded), "--sampled").rows
    assert (row["source"], row["samples"][0]["logprob"]) == (EN[0], pytest.approx(math.log(0.5)))


@pytest.mark.parametrize(("source", "other"), [([*EN, ""], DE), (EN, [*DE, "", " "])])
def test_a_blank_last_line_needs_no_partner(s3e, write, source, other):
    rows = s3e("inspect", write("a.en", source), "--hypothesis", write("a.de", other)).rows
    assert [row["hypothesis"] for row in rows] == DE
    files = [("en", File.open(write("a.en", source))), ("de", File.open(write("a.de", other)))]
    assert parallel.from_files(files) == {"en": EN, "de": DE}


@pytest.mark.parametrize(
    "lines",
    [
        ["S-0\ta", "H-0\t-1\tb", "P-0\t-1 -1"],  # a fairseq that may not write base 2
        ["0 ||| b ||| F0= -1 F1= -2 ||| -3"],  # an ensemble
        ["0 ||| b ||| LM0= -9 WordPenalty0= -1 ||| -3"],  # Moses
    ],
)
def test_a_score_that_may_be_no_log_probability_is_not_used(write, lines):
    read = s3e_core.read_test_set(["a"], hypothesis=write("a.txt", lines), sampled=True)
    assert [(s.text, s.logprob) for s in read.segments[0].samples] == [("b", None)]


def test_s3e_is_that_of_the_engine(saved):
    saved()
    read = s3e_core.read_test_set("generate.txt", sampled=True, pair="en-de")
    run = s3e_core.score(read, name="own", similarities=("chrf",), device="cpu")
    entropy = (2 * math.log(2) + math.log(8)) / 3
    assert run.table()["sequence_entropy"].tolist() == pytest.approx([entropy] * 2)


def test_an_object_with_no_role_rides_along_whole(write):
    row = {"lp": "en-de_DE", "src": "a", "refs": {"refA": {"ref": "b"}}, "meta": {"year": 25}}
    read = s3e_core.read_test_set(write("a.jsonl", [row]))
    assert read.pair == ("en", "de")
    assert read.segments[0].extras == {"lp": "en-de_DE", "meta": {"year": 25}}


def test_nothing_is_written_back_over_a_reference_or_into_a_nested_field(saved):
    saved()
    assert not s3e_core.read_test_set("hf.jsonl", pair="en-de").originals
    (original,) = s3e_core.read_test_set("pp.jsonl", hypothesis="out.de").originals
    assert original.options["translations"] == [None]


def test_gzip_keeps_to_the_limit(s3e, write, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 999)
    assert s3e("inspect", write("a.gz", gzip.compress(b"a\n" * 500))).refused("a.gz", "999")


def test_scores_attached_later_are_read_alike(saved):
    saved()
    segments = s3e_core.read_test_set("src.en", hypothesis=["beta.txt", "alpha.txt"]).segments
    labels = read_labels(File.open("mqm.seg.score.gz"), Reading(), segments, "mqm")
    assert labels.values == [-5, -1, -0.1, None]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(
    "names", ["eng.jsonl deu.jsonl", "src.en deu.out.gz", "src.sgm sys.sgm", "hf.jsonl hf.jsonl"]
)
def test_the_files_of_xmi_are_paired_by_their_ids(saved, way, names):
    saved(way)
    files = list(zip(("en", "de"), map(File.open, names.split()), strict=True))
    assert parallel.from_files(files) == {"en": EN, "de": DE}


def test_xmi_asks_for_a_column_that_it_cannot_tell(s3e, saved, write):
    saved()
    assert parallel.from_table(File.open("hf.jsonl"), Reading())[0] == {"en": EN, "de": DE}
    write("a.lp", ["-1", "-2"])
    command = ["xmi", "en=pp.jsonl", "de=pp.jsonl", "--name", "x", "--logprobs", "en-de=a.lp"]
    command += ["--logprobs", "de=a.lp"]
    assert s3e(*command).refused("pp.jsonl", "--column en=NAME")
    assert s3e(*command, "--column", "en=source", "--column", "de=target").status == 0
    assert s3e_core.open_xmi("x").run.texts == {"en": EN, "de": ALT}
    with pytest.raises(InputError, match=r"scores\.jsonl has columns"):
        parallel.read_bits(File.open("scores.jsonl"), 2)


@pytest.mark.parametrize("label", ["doc_id", "seg_id"])
def test_xmi_takes_no_column_of_ids_for_a_language(label):
    """As tags, these are Northern Dong and Segeju, in Indonesia."""
    rows = [(label, "en", "de"), *zip(("news.1", "news.2"), EN, DE, strict=True)]
    file = File("set.tsv", "\n".join(map("\t".join, rows)).encode())
    assert parallel.from_table(file, Reading()) == ({"en": EN, "de": DE}, [])


def test_a_language_is_not_added_in_an_order_that_the_run_may_lack(saved):
    saved()
    with pytest.raises(InputError, match="not in the order of its ids"):
        parallel.from_files([("de", File.open("deu.jsonl"))], beside=["en"])
    assert parallel.from_files([("en", File.open("eng.jsonl"))], beside=["de"]) == {"en": EN}


def test_lint_names_only_its_own_options(s3e, saved):
    saved()
    said = s3e("lint", "src.en", "--hypothesis", "out.nbest", "--pair", "en-de").err
    assert "first entry" in said
    assert "--sampled" not in said


@pytest.mark.parametrize(
    ("name", "line", "text"),
    [
        ("a.nbest", "0 ||| Start ||| Hilfe ||| F0= -1 ||| -1", "Start ||| Hilfe"),
        ("a.nbest", "0 ||| Start ||| 0-0 1-1 ||| F0= -1 ||| -1", "Start"),
        ("a.sgm", "<tstset><doc><seg>l&#39;a &amp;lt; b&copy</seg></doc>", "l'a &lt; b&copy"),
    ],
)
def test_a_text_keeps_what_looks_like_its_formats_marks(s3e, write, name, line, text):
    files = write("a.en", ["Home"]), "--hypothesis", write(name, [line])
    assert s3e("inspect", *files).rows[0]["hypothesis"] == text


@pytest.mark.parametrize(
    ("ids", "order", "note"),
    [
        ([1, 0, 3, 2], "badc", "in the order of its ids"),
        (["A-2", "A-1", "B-1", "B-2"], "bacd", "in the order of its ids"),
        ([3, 4, 1, 2], "abcd", ""),
        ([503, 17, 1, 2], "abcd", "by order"),
    ],
)
def test_ids_that_count_order_the_rows_within_a_document(write, ids, order, note):
    sources = [{"doc_id": doc, "source": text} for doc, text in zip("AABB", "wxyz", strict=True)]
    cells = zip("AABB", ids, order, strict=True)
    rows = [{"Doc ID": doc, "id": key, "hypothesis": text} for doc, key, text in cells]
    read = s3e_core.read_test_set(write("a.jsonl", sources), hypothesis=write("b.jsonl", rows))
    assert [segment.hypothesis for segment in read.segments] == list("abcd")
    assert [note in said for said in read.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    "lines",
    [
        ["System\tscore", "{0}\t{1}", "{0}\t{1}"],
        ["{0}\t{1}", "{0}\t{1}"],
        ["run{1}/{0}.de\tSegment 0\tscore: {1}", "run{1}/{0}.de\tSegment 1\tscore: {1}"],
    ],
    ids=["table", "mt-metrics-eval", "comet-score"],
)
def test_scores_that_name_a_system_are_not_given_to_another(write, lines):
    sources, systems = write("a.en", EN), [write("alpha.de", DE), write("beta.de", ALT)]
    first, second = (
        write(f"{score}.tsv", [line.format(system, score) for line in lines])
        for system, score in (("Alpha", 1), ("Beta", 2))
    )
    read = s3e_core.read_test_set(sources, hypothesis=systems, quality=[first, second])
    assert [segment.quality for segment in read.segments] == [1, 2, 1, 2]
    for other in (first, write("plain.txt", ["3", "4"])):
        with pytest.raises(InputError, match="has the scores of beta, but is given for alpha"):
            s3e_core.read_test_set(sources, hypothesis=systems, quality=[second, other])


def test_systems_may_be_numbered_otherwise_in_their_scores(write):
    systems = [write("hyp.1", DE), write("hyp.2", ALT)]
    scores = [write(f"{n}.tsv", ["system\tscore", *[f"{n}\t{n}"] * 2]) for n in (0, 1)]
    read = s3e_core.read_test_set(write("a.en", EN), hypothesis=systems, quality=scores)
    assert [segment.quality for segment in read.segments] == [0, 1, 0, 1]


@pytest.mark.parametrize("name", ["mt", "mt_de", "translation.mt"])
def test_xmi_tells_a_machine_translation_from_maltese(name):
    def read(text):
        english = "The government has opened a new school for the children of the village."
        table = f"en\tfr\t{name}\n{english}\tUne école ouvre.\t{text}\n"
        texts, unread = parallel.from_table(File("set.tsv", table.encode()), Reading())
        return list(texts), unread

    german = "Die Regierung hat eine neue Schule für die Kinder des Dorfes eröffnet."
    assert read(german) == (["en", "fr"], [name])
    assert read("Il-gvern fetaħ skola ġdida għat-tfal tar-raħal.") == (["en", "fr", "mt"], [])


@pytest.mark.parametrize("column", ["system", "System"])
def test_scores_listed_system_by_system_go_to_their_own(write, column):
    systems = [write("alpha.de", DE), write("beta.de", ALT)]
    segments = s3e_core.read_test_set(write("a.en", EN), hypothesis=systems).segments
    file = write("a.tsv", [f"{column}\tscore", "alpha\t1", "alpha\t2", "beta\t3", "beta\t4"])
    assert read_labels(File.open(file), Reading(), segments, "mqm").values == [1, 3, 2, 4]
