"""The grammar of the command for looking at meanings."""

from s3e_core.cli.options import Command
from s3e_core.settings import SIMILARITIES


def declare(command: Command) -> None:
    add = command("meanings.meanings", "Show each segment's rival meanings and forks.", "run")
    add("--alpha", type=float, metavar="A", help="higher is finer (default: the α of meanings)")
    add("--similarity", choices=SIMILARITIES, help="default: embedding, if the run has it")
    add("--glossary", action="store_true", help="instead, the source words that divide the draws")
    add("--json", action="store_true")
    add("-o", "--output", metavar="FILE", help="write a table: .csv, .xlsx, .jsonl or .parquet")
