"""Tiny seeded checkpoints of every family, saved so that they load through the Auto classes."""

import io
import json
import string
from functools import cache
from importlib import import_module

import sentencepiece
import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

SENTENCES = [
    "the cat sat on the mat",
    "a dog",
    "rain falls on the old stone bridge near the mill",
    "she reads a book",
    "we walk home at night",
]
FAMILIES = ["t5", "flan", "madlad", "marian", "m2m100", "nllb", "mbart", "fsmt", "llama", "gpt2"]
LAYERS = {
    "d_model": 16,
    "init_std": 0.3,
    "max_position_embeddings": 96,
    **{f"{side}_layers": 2 for side in ("encoder", "decoder")},
    **{f"{side}_attention_heads": 2 for side in ("encoder", "decoder")},
    **{f"{side}_ffn_dim": 32 for side in ("encoder", "decoder")},
    **{f"{side}_layerdrop": 0.0 for side in ("encoder", "decoder")},
}
TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|start|>{% endif %}"
)
PIECE_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)


@cache
def piece_model(kind="unigram"):
    model = io.BytesIO()
    text = [*SENTENCES, string.ascii_lowercase, "TEGFR: . < > /"]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text * 5),
        model_writer=model,
        vocab_size=50,
        model_type=kind,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    return model.getvalue()


def pieces():
    model = sentencepiece.SentencePieceProcessor(model_proto=piece_model())
    return [(model.id_to_piece(i), model.get_score(i)) for i in range(3, len(model))]


def indexed(tokens):
    return {token: index for index, token in enumerate(tokens)}


def dump(path, value):
    path.write_text(json.dumps(value))
    return str(path)


def t5(folder, gated=False, tags=()):
    specials = ["<unk>", "<pad>", "</s>"] if tags else ["<pad>", "</s>", "<unk>"]
    vocab = [(token, 0.0) for token in (*specials, *tags)] + pieces()
    if tags:
        backend = Tokenizer(models.Unigram(vocab, unk_id=0))
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        names = {"unk_token": "<unk>", "pad_token": "<pad>", "eos_token": "</s>"}
        tf.PreTrainedTokenizerFast(tokenizer_object=backend, **names).save_pretrained(folder)
        dump(folder / "tokenizer_config.json", names | {"tokenizer_class": "T5Tokenizer"})
    else:
        tf.T5Tokenizer(vocab=vocab, extra_ids=0).save_pretrained(folder)
    tasks = {f"translation_en_to_{t}": {"prefix": f"{t}: "} for t in ("de", "fr")}
    config = tf.T5Config(
        vocab_size=len(vocab),
        d_model=16,
        d_kv=8,
        d_ff=32,
        num_layers=2,
        num_heads=2,
        decoder_start_token_id=0,
        pad_token_id=specials.index("<pad>"),
        eos_token_id=specials.index("</s>"),
        feed_forward_proj="gated-gelu" if gated else "relu",
        task_specific_params=tasks,
    )
    return tf.T5ForConditionalGeneration(config)


def marian(folder, tags=()):
    tokens = ["</s>", "<unk>", *tags, *(piece for piece, _ in pieces()), "<pad>"]
    (folder / "pieces").write_bytes(piece_model())
    spm, vocab = str(folder / "pieces"), dump(folder / "vocab.json", indexed(tokens))
    languages = {"source_lang": "en", "target_lang": "mul" if tags else "de"}
    tf.MarianTokenizer(spm, spm, vocab, **languages).save_pretrained(folder)
    pad = len(tokens) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    model = tf.MarianMTModel(tf.MarianConfig(vocab_size=len(tokens), **ids, **LAYERS))
    model.final_logits_bias.normal_()
    model.final_logits_bias[0, pad] = 6  # as in trained checkpoints
    return model


def tagged(folder, family, codes=("eng_Latn", "deu_Latn", "fra_Latn")):
    (folder / "sentencepiece.bpe.model").write_bytes(
        piece_model("bpe" if family == "nllb" else "unigram")
    )
    if family == "m2m100":
        tokens = ["<s>", "<pad>", "</s>", "<unk>", *(piece for piece, _ in pieces())]
        vocab = dump(folder / "vocab.json", indexed(tokens))
        tokenizer = tf.M2M100Tokenizer(vocab, str(folder / "sentencepiece.bpe.model"))
    else:
        kinds = {"nllb": "NllbTokenizer", "mbart": "MBart50Tokenizer", "mbart25": "MBartTokenizer"}
        tokenizer = getattr(tf, kinds[family]).from_pretrained(folder)
    if family == "nllb":
        tokenizer.add_special_tokens({"extra_special_tokens": list(codes)})
    tokenizer.save_pretrained(folder)
    size = max((tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})).values()) + 1
    ids = {"vocab_size": size, "decoder_start_token_id": 2}
    if family.startswith("mbart"):
        model = tf.MBartForConditionalGeneration(tf.MBartConfig(**ids, **LAYERS))
        model.final_logits_bias.normal_()
        model.final_logits_bias[0, 1] = -50
        return model
    return tf.M2M100ForConditionalGeneration(tf.M2M100Config(**ids, **LAYERS))


def fsmt(folder):
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    letters = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    source = dump(folder / "vocab-src.json", indexed(specials + letters))
    target = dump(folder / "vocab-tgt.json", indexed(specials + letters[::-1]))
    (folder / "merges.txt").write_text("")
    tf.FSMTTokenizer(["en", "de"], source, target, str(folder / "merges.txt")).save_pretrained(
        folder
    )
    sizes = dict.fromkeys(("src_vocab_size", "tgt_vocab_size"), len(specials + letters))
    return tf.FSMTForConditionalGeneration(tf.FSMTConfig(langs=["en", "de"], **sizes, **LAYERS))


def chat(folder, family):
    specials = ["<|text|>", "<|start|>", "<|end|>"]
    vocab = indexed(specials + sorted(pre_tokenizers.ByteLevel.alphabet()))
    backend = Tokenizer(models.BPE(vocab, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(specials)
    names = dict.fromkeys(("bos_token", "eos_token", "unk_token"), "<|text|>")
    tokenizer = tf.PreTrainedTokenizerFast(
        tokenizer_object=backend, chat_template=TEMPLATE, **names
    )
    tokenizer.save_pretrained(folder)
    shared = {
        "vocab_size": len(vocab),
        "initializer_range": 0.5,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    if family == "gpt2":
        model = tf.GPT2LMHeadModel(
            tf.GPT2Config(n_embd=16, n_layer=2, n_head=2, n_positions=256, **shared)
        )
    else:
        sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
        heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
        model = tf.LlamaForCausalLM(
            tf.LlamaConfig(max_position_embeddings=256, **sizes, **heads, **shared)
        )
    model.generation_config.eos_token_id = [0, 2]
    return model


def decoder_only(folder, kind, template=PIECE_TEMPLATE, **particular):
    """Any architecture by its `model_type`, with a SentencePiece vocabulary as Llama 2 has."""
    specials = ["<unk>", "<s>", "</s>", "<|start|>", "<|end|>"]
    letters = ["▁", "\n", *string.ascii_letters, *string.digits, *string.punctuation]
    merges = [("▁", "t"), ("▁", "c"), ("a", "t"), (":", "t")]
    vocab = indexed(specials + letters + ["".join(merge) for merge in merges])
    tokenizer = tf.LlamaTokenizer(vocab=vocab, merges=merges, chat_template=template)
    tokenizer.add_special_tokens({"extra_special_tokens": specials[3:]})
    tokenizer.save_pretrained(folder)
    text = {
        "vocab_size": len(vocab),
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 8,
        "initializer_range": 0.5,
        "max_position_embeddings": 512,
        "pad_token_id": 0,
        "bos_token_id": 1,
        "eos_token_id": 2,
    } | particular
    seeing = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "patch_size": 2}
    if kind == "gemma3":
        seeing |= {"num_attention_heads": 1, "image_size": 4}
        text = {"text_config": text, "vision_config": seeing, "mm_tokens_per_image": 4}
    torch.manual_seed(0)
    if kind == "qwen3_5":
        seeing = {"hidden_size": 8, "intermediate_size": 8, "depth": 1, "num_heads": 1}
        config = tf.Qwen3_5Config(text_config=text, vision_config=seeing | {"out_hidden_size": 16})
        model = tf.Qwen3_5ForConditionalGeneration(config)
    else:
        model = tf.AutoModelForCausalLM.from_config(tf.AutoConfig.for_model(kind, **text))
    model.generation_config.update(repetition_penalty=1.5, do_sample=True, top_k=2)
    model.save_pretrained(folder)
    return str(folder)


def embedder(folder):
    from sentence_transformers import SentenceTransformer

    letters = [prefix + letter for letter in string.ascii_lowercase for prefix in ("", "##")]
    vocab = indexed(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters])
    tf.BertTokenizer(vocab=vocab, model_max_length=64).save_pretrained(folder)
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    config = tf.BertConfig(
        vocab_size=len(vocab), initializer_range=0.5, max_position_embeddings=64, **sizes
    )
    tf.BertModel(config).save_pretrained(folder)
    SentenceTransformer(str(folder)).save(str(folder), create_model_card=False)


def entailer(folder):
    letters = [prefix + letter for letter in string.ascii_lowercase for prefix in ("", "##")]
    vocab = indexed(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters])
    tf.BertTokenizer(vocab=vocab, model_max_length=128).save_pretrained(folder)
    config = tf.DebertaV2Config(
        vocab_size=len(vocab),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        pooler_hidden_size=16,
        initializer_range=0.5,
        relative_attention=True,
        position_buckets=32,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        id2label={0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"},
    )
    tf.DebertaV2ForSequenceClassification(config).save_pretrained(folder)


def ruler(folder):
    import spacy

    nlp = spacy.blank("de")
    names = {"Anna": "PER", "Ana": "PER", "Bad Ems": "LOC", "Bonn": "LOC"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": v, "pattern": k} for k, v in names.items()]
    )
    nlp.to_disk(folder)


def build(name, folder):
    torch.manual_seed(0)
    makers = {
        "t5": lambda: t5(folder),
        "flan": lambda: t5(folder, gated=True),
        "madlad": lambda: t5(folder, gated=True, tags=("<2en>", "<2de>", "<2fr>")),
        "marian": lambda: marian(folder),
        "marian-multi": lambda: marian(folder, (">>deu<<", ">>fra<<")),
        "trained": lambda: import_module("made_up").trained(folder),
        "fsmt": lambda: fsmt(folder),
        "embedder": lambda: embedder(folder),
        "entailer": lambda: entailer(folder),
        "ruler": lambda: ruler(folder),
        **dict.fromkeys(("m2m100", "nllb", "mbart", "mbart25"), lambda: tagged(folder, name)),
        **dict.fromkeys(("llama", "gpt2"), lambda: chat(folder, name)),
    }
    if model := makers[name]():
        # Settings that checkpoints ship, and that must not reach our decoding.
        model.generation_config.update(repetition_penalty=1.5, no_repeat_ngram_size=2)
        model.save_pretrained(folder)
    return str(folder)
