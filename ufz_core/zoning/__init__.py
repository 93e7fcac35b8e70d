"""Clusters, classifiers, scores and zones."""
