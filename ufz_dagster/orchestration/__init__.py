"""The graph in Dagster: assets, resources, automation and the instance."""
