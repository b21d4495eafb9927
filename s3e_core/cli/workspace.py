"""The grammar of the commands for the server, the workspace and models."""

from s3e_core.cli.options import AddCommand


def declare(command: AddCommand) -> None:
    add = command("serve.ui", "Open the dashboard (the default).")
    add("--port", type=int, default=8501)
    add(
        "--host",
        default="127.0.0.1",
        help="anything but loopback lets others in. Unless it is read-only, they need the token "
        "in the printed link, which you can choose with S3E_TOKEN",
    )
    add(
        "--allow-model", action="append", default=[], metavar="ID", help="one that visitors may use"
    )
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a proxy's host name. On loopback the login is the proxy's, unless S3E_TOKEN is set",
    )
    add("--read-only", action="store_true", help="serve stored runs, and change nothing")
    add("--judge-endpoint", metavar="URL", help="an OpenAI-compatible API that Review may ask")
    add("--judge-model", metavar="NAME", help="the name that this endpoint knows")
    add("--no-browser", action="store_true")

    command("housekeeping.runs", "List the runs.")
    command("housekeeping.delete", "Delete a run.", "run")
    add = command("housekeeping.pack", "Write what was scored, with its marks, as a zip.", "run")
    add("--everything", action="store_true", help="a backup: input files, memory and names too")
    add("-o", "--output", required=True, metavar="FILE")
    add = command("housekeeping.import_", "Add a run from a zip file.")
    add("file", metavar="FILE")
    add("--name", metavar="RUN", help="default: the file's name")
    command("housekeeping.project", "Store every segment's UMAP with a run.", "run")
    add = command("housekeeping.cache", "Show the cache's size.")
    add("--clear", action="store_true", help="empty it; no run is lost")

    add = command("models.models", "Suggest models for a pair.")
    add("--pair", required=True)
    add = command("models.check", "Compare our decoding of a model with transformers' own.")
    add("model", metavar="MODEL")
    add("--pair", required=True)
    add("--source", action="append", default=[], metavar="TEXT", help="a sentence to try")
    add("--prompt")
    add("--device", default="auto", metavar="D")
