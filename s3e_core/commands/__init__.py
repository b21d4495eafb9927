"""What each command of `cli` does. Data goes to standard output, the rest to standard error."""
