"""How well simulated answers on a run's stored similarities recover a known α of meanings.

The person says "same" with the chance S^exp(α), for an α from 0 to 5, on seeds that set no default.
The fit's figures are from 400 trials, and those on saving from 150. A coin's answers can be saved
in 2% after 25 and 4% after 35, and are told that no α will do in 41% and 70%.
"""

import argparse
from collections.abc import Callable

import numpy as np

import s3e_core
from s3e_core.analysis import answers
from s3e_core.store.run import Run

Person = Callable[[float], bool]  # from a pair's similarity to "same"
WRONG = 0.1
WITHIN = 0.75


def interview(run: Run, person: Person, count: int, seed: int) -> answers.Fit:
    """Through the very functions that the page calls."""
    similarity = run.settings.similarities[0]
    given: list[answers.Answer] = []
    while len(given) < count and (pair := answers.next_pair(run, similarity, given, seed=seed)):
        given.append(answers.Answer(*pair, person(answers.candidates(run, similarity, None)[pair])))
    return answers.fit(run, similarity, given)


def people(alpha: float, rng: np.random.Generator) -> dict[str, Person]:
    def slipping(same: bool) -> bool:
        return bool(same != (rng.random() < WRONG))

    return {
        "same with the chance S_α": lambda s: slipping(rng.random() < s ** np.exp(alpha)),
        "same if S_α > ½": lambda s: slipping(s ** np.exp(alpha) > 0.5),
        "tosses a coin": lambda _: bool(rng.random() < 0.5),
        "answers the reverse": lambda s: slipping(rng.random() > s ** np.exp(alpha)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", default="example")
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--answers", type=int, default=answers.USUAL)
    parser.add_argument("--seed", type=int, default=2_000_000, help="that of the first trial")
    args = parser.parse_args()
    run = s3e_core.open_run(args.run)
    outcomes: dict[str, list[list[bool]]] = {}
    for seed in range(args.seed, args.seed + args.trials):
        rng = np.random.default_rng(seed)
        alpha = rng.uniform(0, 5)
        for name, person in people(alpha, rng).items():
            fit = interview(run, person, args.answers, seed)
            low, high = fit.profile.interval
            is_given = fit.alpha is not None
            near = is_given and abs(fit.profile.alpha - alpha) <= WITHIN
            outcome = [near, is_given and low <= alpha <= high, fit.is_refuted, fit.is_usable]
            outcomes.setdefault(name, []).append(outcome)
    print(f"{'A person who says':26}  within {WITHIN}  covered  no α will do  can be saved")
    for name, own in outcomes.items():
        print(f"{name:26}", *(f"{share:11.1%}" for share in np.mean(own, axis=0)))


if __name__ == "__main__":
    main()
