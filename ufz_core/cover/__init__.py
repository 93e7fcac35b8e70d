"""Land cover as a graph of objects in each parcel (Zhang et al. 2019)."""
