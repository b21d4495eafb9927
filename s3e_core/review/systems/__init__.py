"""Which of a run's systems translates best."""
