"""What each layer says about a place, as the named numbers that the model reads."""
