"""Input past these limits is refused before it is read. All lie well above a megacity's needs."""

FILE_BYTES = 8 * 2**30
UNPACKED_BYTES = 16 * 2**30  # of all the archives of one layer together
EXTENT_KM = 600
GRID_CELLS = 2_000_000
RASTER_CELLS = 2_000_000_000  # inside the study area's box
