"""What each layer says about a parcel, as named numbers for the fused model."""
