"""One method a file; each returns `parcel_id` and `vector`."""
