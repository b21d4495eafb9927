"""Where the dashboard's pages and data lie: inside the wheel, or beside the package in a
checkout.
"""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
APP = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATA = APP / "data"
EXAMPLES = DATA / "runs"
POOLED = DATA / "pooled"  # a cache, with the pooled draws of two examples
