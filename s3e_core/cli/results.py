"""The grammar of the commands for showing, writing and evaluating a run's results."""

from s3e_core.cli.options import AddCommand, estimator, measure_options, reading_options
from s3e_core.formats.catalog import EXPORTS


def declare(command: AddCommand) -> None:
    add = command("meanings.meanings", "Show each segment's rival meanings and forks.", "run")
    add("--alpha", type=float, metavar="A", help="the α of meanings; higher is finer")
    add("--similarity", metavar="S", help="default: embedding, if the run has it")
    add("--glossary", action="store_true", help="instead, the source words that divide the draws")
    add("--questions", action="store_true", help="instead, what to ask the text's author")
    add("--json", action="store_true")
    add("-o", "--output", metavar="FILE", help="write a table: .csv, .xlsx, .jsonl or .parquet")

    add = command("results.export", "Write a run's table, one row a segment.", "run")
    measure_options(add)
    add("--format", choices=EXPORTS, help="default: by -o, or csv")
    add("--with-samples", action="store_true", help="add the draws; reads back in as input")
    add("-o", "--output", metavar="FILE")

    add = command("results.pick", "Pick each segment's most central draw (MBR), one a line.", "run")
    add("--similarity", metavar="S", help="the utility (default: the run's first)")
    add("--alpha", type=float, metavar="A", help="0 leaves it unscaled (default: the run's α)")
    add("--json", action="store_true", help="JSON Lines, with ids, sources and own translations")
    add("-o", "--output", metavar="FILE")

    add = command("evaluating.evaluate", "Correlate each measure with quality.")
    add("run", nargs="+", metavar="RUN", help="several runs join into one table")
    add("--tune-on", action="append", default=[], metavar="RUN", help="one for each RUN")
    add("--against", action="append", help="quality, chrf, netr or a column; once, or for each RUN")
    add("--lower-is-better", action="store_true", help="for a column such as HTER")
    add(
        "--statistic",
        choices=("spearman", "pearson", "both"),
        default="spearman",
        help="to tune and test",
    )
    add("--estimator", choices=("xhat", "x"), type=estimator)
    add("--segments-of", metavar="MEASURE", help="test all on the segments that have this one")
    add("--save", action="store_true", help="keep the tuned α and the blend with the run")
    add("--draws", metavar="MEASURE", help="instead, show how this measure depends on the draws")
    add("--other-seed", metavar="RUN", help="for --draws: the same job with another seed")
    add("--format", choices=("text", "json", "csv", "latex"), default="text")
    add("--json", dest="format", action="store_const", const="json")

    add = command("results.alpha", "Show a run's α and α of meanings, or save one.", "run")
    add("--similarity", metavar="S", help="to save for (default: the run's first)")
    saving = {"type": float, "metavar": "A"}
    add("--save", **saving, help="keep this as the α of S3E and SSS")
    add("--save-meanings", **saving, help="keep this as the α at which draws are grouped")
    add("--json", action="store_true")

    add = command("results.label", "Attach quality scores to a run.", "run")
    add("file", metavar="FILE", help="a number a line, a table, or comet-score's output")
    add("--name", default="quality", help="the name of the new column")
    add("--predictor", action="store_true", help="a model's scores, to use as a measure")
    add("--match", choices=("id", "order", "source"), help="default: by id, or else by order")
    reading_options(add)

    add = command("results.direction", "Say which way a column of scores points.", "run")
    add("column", metavar="COLUMN")
    add("better", choices=("lower", "higher"), help="which is better")

    add = command("results.blend", "Give a run the blend that was saved with another.", "run")
    add("--from", dest="source", required=True, metavar="RUN")

    add = command("results.compare", "Compare two runs on the same sources.", "first", "second")
    add("--measure", metavar="M", help="default: sss_embedding, if both have it")
    add("--alpha", type=float, metavar="A")
    add("--system", action="append", dest="systems", default=[], help="for each run with several")

    add = command("systems.systems", "Rank the systems of a run, best first.", "run")
    add(
        "--measure",
        metavar="M",
        help="default: your scores, else a judge's, else findings",
    )
    add("--alpha", type=float, metavar="A", help="default: each similarity's own")
    add("--against", metavar="COLUMN", help="people's scores (default: the run's quality column)")
    add("--show", choices=("ranking", "pairs", "agreement"), default="ranking")
    add("--between", nargs=2, metavar="SYSTEM", help="instead, where these two differ most")
    add("--format", choices=("text", "json", "csv", "latex"), default="text")
    add("--json", dest="format", action="store_const", const="json")
