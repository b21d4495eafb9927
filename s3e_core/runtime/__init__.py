"""Where a model's files come from, which device runs it, and in what arithmetic."""
