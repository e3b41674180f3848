"""The steps of an open project. Each has a `show(project, state)`."""
