"""The classifiers: the papers' forest and ufz's own model."""
