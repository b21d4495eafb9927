"""Translation and language models: families, sampling, beam search and teacher forcing."""
