"""A made-up language pair whose right answers are known, and a small Marian trained on it.

Sentences are 3 to 6 words, drawn evenly and translated in order. A few words have several
translations, with fixed chances. The model is trained as OPUS-MT is: with label smoothing, and with
a vocabulary that is mostly never a target. `python tests/made_up.py` trains it again.
"""

import io
import math
from itertools import islice, product
from pathlib import Path

import numpy as np
import sentencepiece
import torch
import transformers as tf
from safetensors.torch import load_file, save_file
from tiny import dump, indexed

WEIGHTS = Path(__file__).with_suffix(".safetensors")
SMOOTHING, VOCABULARY, LENGTHS = 0.1, 7000, range(3, 7)
STEPS, BATCH = 3000, 32

_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
_WORDS = np.random.default_rng(0).permutation(
    ["".join(word) for word in product(_SYLLABLES, _SYLLABLES, ("", "n"))]
)[: VOCABULARY - 3]
_unused = iter(_WORDS.tolist())
_CHANCES = [(0.5, 0.5), (0.7, 0.3), (0.5, 0.3, 0.2), *[(1.0,)] * 37]
LEXICON = {
    next(_unused): dict(zip(islice(_unused, len(chances)), chances, strict=True))
    for chances in _CHANCES
}
EVEN, SKEWED, THREEFOLD, *PLAIN = LEXICON


def translations(source):
    """Every right translation, with its chance."""
    choices = product(*(LEXICON[word].items() for word in source.split()))
    return {" ".join(w for w, _ in choice): math.prod(p for _, p in choice) for choice in choices}


def sentence_pair(rng):
    source = rng.choice(list(LEXICON), rng.choice(LENGTHS))
    target = (rng.choice(list(LEXICON[w]), p=list(LEXICON[w].values())) for w in source)
    return " ".join(source), " ".join(target)


def _untrained(folder):
    spm = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word} {' '.join(own)}" for word, own in LEXICON.items()),
        model_writer=spm,
        model_type="word",
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    (pieces := folder / "pieces").write_bytes(spm.getvalue())
    vocab = dump(folder / "vocab.json", indexed(["</s>", "<unk>", *("▁" + _WORDS), "<pad>"]))
    tokenizer = tf.MarianTokenizer(
        str(pieces), str(pieces), vocab, source_lang="en", target_lang="de"
    )
    tokenizer.save_pretrained(folder)
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 192}
    config = tf.MarianConfig(
        vocab_size=VOCABULARY,
        d_model=96,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
        activation_function="swish",
        scale_embedding=True,
        dropout=0.0,
        init_std=0.05,
        max_position_embeddings=64,
        pad_token_id=VOCABULARY - 1,
        decoder_start_token_id=VOCABULARY - 1,
        eos_token_id=0,
    )
    return tokenizer, tf.MarianMTModel(config)


def trained(folder):
    _, model = _untrained(folder)
    assert not model.load_state_dict(load_file(WEIGHTS), strict=False).unexpected_keys
    return model


def train(folder):
    torch.manual_seed(0)
    rng, (tokenizer, model) = np.random.default_rng(1), _untrained(folder)
    learned = {name: p for name, p in model.named_parameters() if "positions" not in name}
    optimiser = torch.optim.Adam(learned.values(), betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, STEPS, pct_start=0.1, cycle_momentum=False
    )
    for step in range(STEPS):
        sources, targets = zip(*(sentence_pair(rng) for _ in range(BATCH)), strict=True)
        batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        labels, pad = batch.pop("labels"), tokenizer.pad_token_id
        logits = model(
            **batch, decoder_input_ids=model.prepare_decoder_input_ids_from_labels(labels)
        )
        loss = torch.nn.functional.cross_entropy(
            logits.logits.flatten(0, 1),
            labels.flatten(),
            ignore_index=pad,
            label_smoothing=SMOOTHING,
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            print(step, round(loss.item(), 3), flush=True)
    save_file({name: p.detach().half() for name, p in learned.items()}, WEIGHTS)


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as scratch:
        train(Path(scratch))
