"""What each command of `cli.py` does. Data goes to standard output, the rest to standard error."""
