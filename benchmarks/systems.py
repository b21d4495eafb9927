"""How well each measure orders a run's systems, against people's scores.

On the MQM ratings of TED talks, the raters part 34 of the 91 pairs clearly. Of those,
`copied_share` orders 56% rightly, and the other cheap measures 3% to 15%. The human translation
has 2.9 findings per 100 segments, and the engines 0 to 1.9. The gap of 10 that names a worst
system was chosen on this data.
"""

import argparse
from itertools import combinations

import numpy as np

import s3e_core
from s3e_core.review.systems.agreement import agreement
from s3e_core.review.systems.ranking import rank


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run with systems and quality scores, such as MQM's")
    parser.add_argument("--human", default="ref", help="the system that is a human translation")
    args = parser.parse_args()
    run = s3e_core.open_run(args.run)
    people, exported = rank(run, "quality"), run.table()
    exported["findings"] = 100 * (exported["checks"] + exported["reasons"]).map(len)
    print(run.signature, *people.notes, people.verdict, sep="\n")
    table = agreement(run).set_index("measure")
    theirs = people.table.set_index("system")["mean"].drop(args.human)  # best first
    for name in table.index:
        ranking = rank(run, name)
        means = ranking.table.set_index("system")["mean"]
        grouped = exported.groupby("system")[name].mean()[means.index]
        place = {system: at for at, system in enumerate(means.index, 1)}
        agreed = [place[better] < place[worse] for better, worse in combinations(theirs.index, 2)]
        table.loc[name, "engines_only"] = np.mean(agreed)
        table.loc[name, "human_place"] = place[args.human]
        if name == "findings":
            print(ranking.verdict, means.round(1).to_dict())
        table.loc[name, "off_the_export"] = np.abs(means - grouped).max()
    print(table.to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
