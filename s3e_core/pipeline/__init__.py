"""From a test set to a stored run. The pipeline yields progress; callers show it."""
