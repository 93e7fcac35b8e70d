"""OpenStreetMap: extracts, and what their tags mean here."""
