"""The workspace, its runs and the cache. docs/run-format.md describes the files."""
