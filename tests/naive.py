"""The formulas as plain loops over single draws, in 60-digit arithmetic.

Shares no code with the product.
"""

from mpmath import exp, inf, log, mp, mpf

mp.dps = 60


def scaled(similarity, alpha):
    return mpf(similarity) ** exp(alpha) if similarity else mpf(0)


def minus_log(value):
    return -log(value) if value else inf


def mean(values):
    return sum(values) / len(values)


def sss_with_probability(text, draws, similarity, logprobs, alpha):
    others = [scaled(similarity[text][draw], alpha) for draw in draws if draw != text]
    p = exp(logprobs[text])
    return minus_log(p + (1 - p) * (mean(others) if others else 0))


def sss_without(text, draws, similarity, alpha):
    return minus_log(mean([scaled(similarity[text][draw], alpha) for draw in draws]))


def s3e_xhat(draws, similarity, logprobs, alpha):
    return mean([sss_with_probability(draw, draws, similarity, logprobs, alpha) for draw in draws])


def s3e_x(draws, similarity, alpha):
    return mean(
        [
            sss_without(draw, draws[:at] + draws[at + 1 :], similarity, alpha)
            for at, draw in enumerate(draws)
        ]
    )


def jackknife(statistic, draws):
    values = [statistic(draws[:at] + draws[at + 1 :]) for at in range(len(draws))]
    return ((len(draws) - 1) * mean([(value - mean(values)) ** 2 for value in values])) ** 0.5
