"""Files as users bring them, to clean layers."""
