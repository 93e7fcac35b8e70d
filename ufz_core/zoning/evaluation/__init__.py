"""Folds, scores and the papers' study protocols."""
