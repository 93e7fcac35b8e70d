"""What an asset is, and how the assets make a graph. It knows nothing of Dagster."""
