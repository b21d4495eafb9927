"""What `s3e lint` costs on 200 files with 20,000 strings, and as many files of translations.

The strings are a test set's, in five formats. Each has a placeholder of its own, so none repeats.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

import javaproperties

import s3e_core
from benchmarks.harness import arguments, timed

FILES = 200
TERMS = "en,de,forbidden\nchurch,Kirche,Gotteshaus\npage,Seite,\nyear,Jahr,\n,,du\n,,dein\n"


def _lines(form: str, spell: Callable[[str], str]) -> Callable[[dict[str, str]], str]:
    return lambda texts: "".join(form.format(key, spell(text)) for key, text in texts.items())


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


_NO_BRACES = str.maketrans("{}", "()")
_ANDROID = _lines('<string name="{}">{}</string>\n', lambda text: escape(_quoted(text)))
WRITERS: dict[str, Callable[[dict[str, str]], str]] = {
    ".json": lambda texts: json.dumps(texts, indent=2),
    ".xml": lambda texts: f"<resources>\n{_ANDROID(texts)}</resources>",
    ".properties": javaproperties.dumps,
    ".strings": _lines('"{}" = {};\n', _quoted),
    ".ftl": _lines("{} = {}\n", lambda text: " ".join(text.translate(_NO_BRACES).split())),
}


def main() -> None:
    args = arguments(__doc__, 20_000).parse_args()
    read = s3e_core.read_test_set(args.file, pair="en-de").segments
    segments = list(islice(cycle(s for s in read if s.hypothesis), args.segments))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "terms.csv").write_text(TERMS, "utf-8")
        for language, role in (("en", "source"), ("de", "hypothesis")):
            (folder / language).mkdir()
            for file, suffix in zip(range(FILES), cycle(WRITERS)):
                rows = range(file, len(segments), FILES)
                texts = {f"k{n}": f"%(n{n})s {getattr(segments[n], role)}" for n in rows}
                (folder / language / f"{file}{suffix}").write_text(WRITERS[suffix](texts), "utf-8")
        command = ["lint", name, "--terms", str(folder / "terms.csv"), "--json"]
        with (folder / ".out").open("w") as out:
            process = subprocess.Popen([sys.executable, "-m", "s3e_core.cli", *command], stdout=out)
            seconds, (_, _, usage) = timed(lambda: os.wait4(process.pid, 0))
        print(Counter(row["name"] for row in json.loads((folder / ".out").read_text("utf-8"))))
    words = sum(len(segment.source.split()) for segment in segments) / len(segments)
    print(
        f"{words:.1f} words a string: {usage.ru_utime + usage.ru_stime:.1f} s of processor time, "
        f"{seconds:.1f} s by the clock, and {usage.ru_maxrss * 1024 / 1e6:,.0f} MB at the peak"
    )


if __name__ == "__main__":
    main()
