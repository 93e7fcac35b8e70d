"""The two ways in which a step stops on purpose."""


class UfzError(Exception):
    """A user's mistake. The message names the file, the cause and the fix."""


class NoData(Exception):
    """The city lacks what a step needs. The pipeline stores an empty table with this reason."""
