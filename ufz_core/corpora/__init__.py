"""Parcels to sentences and documents."""
