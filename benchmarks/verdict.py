"""How often Evaluate's verdict finds a lead, in simulated runs where the truth is known.

Each cell has 400 runs (`--trials 50` where there is a true lead), with skewed measures and tied
scores, on seeds that set no level. A figure near 5% has a standard error of one point.
"""

import argparse

import numpy as np
import pandas as pd

from s3e_core.analysis.evaluation import CROSS_VALIDATED, judge
from s3e_core.analysis.targets import Target
from s3e_core.analysis.tuning import Features
from s3e_core.analysis.verdict import wins
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array

# Spearman's ρ with the true error: of S3E and SSS at every α, and of the two baselines.
WORLDS = {
    "nothing predicts": (0.0, 0.0, 0.0),
    "a tie": (0.3, 0.3, 0.1),
    "a small lead": (0.35, 0.3, 0.1),
    "a wide lead": (0.46, 0.01, 0.0),
}
_NO_CLAIM = ("No measure predicts", "Too few segments to tell whether any measure predicts")
_SYSTEMS = 2  # a source's segments share half of their variance


def simulated(
    world: str, segments: int, rng: np.random.Generator, alphas: int = len(ALPHAS)
) -> tuple[Features, Array]:
    """Skewed measures, and scores with ties as MQM has: a third of the segments are faultless."""
    groups = np.arange(segments) // _SYSTEMS

    def noise() -> Array:
        return (rng.normal(size=segments)[groups] + rng.normal(size=segments)) / np.sqrt(2)

    def measure(rho: float, own: Array) -> Array:
        r = 2 * np.sin(np.pi * rho / 6)  # Pearson's, for two normal variables
        return np.exp(r * error + np.sqrt(1 - r**2) * own)

    error, (ours, *baselines) = noise(), WORLDS[world]
    turns = np.linspace(0, np.pi / 2, alphas)[:, None]  # each α has its own noise to overfit
    grids = {
        name: measure(ours, np.cos(turns) * noise() + np.sin(turns) * noise()).T
        for name in ("s3e_chrf", "sss_chrf")
    }
    names = ("surprisal_total", "sequence_entropy")
    plain = {name: measure(rho, noise()) for name, rho in zip(names, baselines, strict=True)}
    features = Features(grids, plain, plain, np.isin(ALPHAS, (0, 5, 10)), groups, "xhat")
    return features, -np.maximum(np.round(4 * error) + 2, 0)


def claims(world: str, segments: int, seed: int) -> bool:
    """Whether the verdict says that S3E or SSS wins or, if nothing predicts, anything at all.

    S3E is the planned comparison, and a win of SSS counts too. The blend is left aside: where
    two measures tie, their blend really is better.
    """
    features, quality = simulated(world, segments, np.random.default_rng([segments, seed]))
    target = Target("quality", "quality", quality)
    result = judge(features, target, None, CROSS_VALIDATED, "spearman", [], ["s3e_chrf"])
    if world == "nothing predicts":
        return not result.verdict.startswith(_NO_CLAIM)
    return bool((wins(result.table) & result.table["alpha"].notna()).any())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, nargs="+", default=[50, 200, 2_000])
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--worlds", nargs="+", choices=WORLDS, default=list(WORLDS))
    parser.add_argument("--first-seed", type=int, default=2_000, help="lower ones set the levels")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.trials)
    shares = {
        segments: {
            world: np.mean([claims(world, segments, seed) for seed in seeds])
            for world in args.worlds
        }
        for segments in args.segments
    }
    print(pd.DataFrame(shares).map("{:.1%}".format).to_string())


if __name__ == "__main__":
    main()
