"""Questions asked of stored runs. Nothing here loads a model."""
