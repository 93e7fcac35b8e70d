"""The wiring of ufz: assets, the warehouse, the refresh planner and the command line."""
