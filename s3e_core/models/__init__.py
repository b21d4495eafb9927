"""Translation and language models: families, sampling, beam search and teacher forcing.

Draws that share a prefix share one decoder row (`sampler`). At each step every draw picks among
its row's tokens, the row splits, and a finished row leaves the batch. The model's own layers do
the work, through a registered attention function (`attention`): all rows of a source read one copy
of its cross-attention states, or of a chat model's prompt. Self-attention states are kept once for
each node (`Tree`), and the start that all prompts share once a run (`opening`). A model that the
tree doesn't fit goes through `generate()` (`plain`).
"""
