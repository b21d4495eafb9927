"""What each measure is called in front of a user."""

SIMILARITY_NAMES = {"embedding": "embedding", "chrf": "chrF++", "entities": "entities"}
MEASURE_NAMES = {
    **{
        f"{kind}_{similarity}": f"{kind.upper()} ({name})"
        for similarity, name in SIMILARITY_NAMES.items()
        for kind in ("s3e", "sss")
    },
    "surprisal_total": "Total surprisal",
    "surprisal_mean": "Mean surprisal",
    "token_entropy_total": "Total token entropy",
    "token_entropy_mean": "Mean token entropy",
    "sequence_entropy": "Sequence entropy",
    "sample_surprisal_mean": "Draws' mean surprisal",
    "sample_token_entropy_mean": "Draws' mean token entropy",
    "source_distance": "Source distance",
    "blend": "Blend",
    "entity_recall": "Entity recall",
    "doubt": "Doubt (needs no labels)",
}
ESTIMATOR_NAMES = {"xhat": "X̂ (with probabilities)", "x": "X (draws alone)"}
