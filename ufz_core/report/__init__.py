"""Tables to pictures and one HTML page."""
