"""The science of ufz: typed functions on data frames."""
