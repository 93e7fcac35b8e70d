"""Roads to parcels, and what falls in each."""
