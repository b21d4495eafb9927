"""The label and plain meaning of each column in the tables about XMI."""

QUANTITIES = {
    "xmi": ("XMI", "The bits that seeing the source saves the model. Higher is easier."),
    "h_lm": ("Without the source", "H_LM: the bits needed to write the translation from nothing."),
    "h_mt": ("With the source", "H_MT: the bits needed to write it, given the source."),
    "bleu": ("BLEU", "How many of the reference's word sequences the model's output has."),
}
SENTENCES = {
    "line": ("Line", "The sentence's place in the files."),
    "source": ("Source", "What the model is given."),
    "reference": ("Translation", "The human translation, whose bits are counted."),
} | {term: QUANTITIES[term] for term in ("h_lm", "h_mt", "xmi")}
WORDS = {
    "word": ("Word", "A word of the translations."),
    "xmi": ("XMI", "The mean bits that the source gives it. Below 0, the source misleads."),
    "h_mt": QUANTITIES["h_mt"],
    "count": ("Times", "How often it occurs."),
}
VIEWS = {
    "xmi": QUANTITIES["xmi"],
    "share": ("XMI as a share", "XMI over H_LM: how much of the translation its source gives."),
    "asymmetry": ("A→B less B→A", "Above 0, a direction is easier than its reverse."),
    "less": ("Less another model", "Above 0, the source helps this run's model more."),
} | QUANTITIES
SIDED = {
    "ttr": ("Type-token ratio", "Distinct words over all words. Rich inflection raises it."),
    "mcc": ("Morphological counting complexity", "How many inflections the language has."),
    "adl": ("Average dependency length", "How far a word stands from the one that governs it."),
    "hpe": ("Head-POS entropy", "How unpredictable the governing word's part of speech is."),
}
UNSIDED = {
    "bleu": QUANTITIES["bleu"],
    "word_number_ratio": ("Word-number ratio", "The source's words over the translation's."),
    "word_overlap": ("Word overlap", "The share of distinct words that both sides have."),
    "d_ttr": ("Type-token ratio distance (d_TTR)", "How unlike the two sides' ratios are."),
} | {
    key: (f"{key.capitalize()} distance", f"How far apart the URIEL database puts them in {what}.")
    for key, what in {
        "genetic": "their family tree",
        "syntactic": "grammar",
        "featural": "grammar and sound together",
        "phonological": "sound patterns",
        "inventory": "the sounds that they have",
        "geographic": "where they are spoken",
    }.items()
}
FEATURE_NAMES = {key: label for key, (label, _) in UNSIDED.items()} | {
    f"{key}_{suffix}": f"{label}, {side}"
    for suffix, side in (("src", "source"), ("tgt", "target"))
    for key, (label, _) in SIDED.items()
}
