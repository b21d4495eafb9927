"""Following a project from one version to the next."""
