"""How often a slice is said to stand out when its column is shuffled, and when it truly differs.

Each of 20 made-up cases is shuffled 1,000 times: 30 to 1,000 sources in 2 to 200 groups, with
normal, skewed or mostly tied measures.
"""

import argparse
from collections.abc import Callable

import numpy as np

from s3e_core.analysis.standouts import Members, standing_out
from s3e_core.records.draws import Array

MEASURES: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(0, 2, n),
    "90% tied": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.1),
    "rare 0 or 1": lambda rng, n: (rng.random(n) < 0.03) * 1.0,
}
# Sources, the groups of the column, and the segments of each source.
SHAPES = [(30, 6, 1), (120, 6, 1), (120, 6, 4), (1000, 2, 1), (1000, 200, 1)]


def alarms(values: Array, groups: int, repeats: int, trials: int, gap: float = 0) -> float:
    """The share of shuffles in which a slice is named. The first group is raised by `gap`."""
    rng, sources, count = np.random.default_rng(0), np.arange(len(values)), 0
    for _ in range(trials):
        codes = rng.permutation(sources % groups)
        each = Members(codes, sources, sources, sources, values + gap * (codes == 0))
        each = each.only(sources.repeat(repeats))._replace(row=np.arange(len(values) * repeats))
        count += not standing_out({"shuffled": each}).empty
    return count / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials, rng = parser.parse_args().trials, np.random.default_rng(1)
    for sources, groups, repeats in SHAPES:
        drawn = {name: draw(rng, sources) for name, draw in MEASURES.items()}
        rates = {name: alarms(values, groups, repeats, trials) for name, values in drawn.items()}
        rates["one group 1 SD up"] = alarms(drawn["normal"], groups, repeats, trials // 5, gap=1)
        said = ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items())
        print(f"{sources} sources × {repeats}, {groups} groups: {said}", flush=True)


if __name__ == "__main__":
    main()
