"""The ways in which a person's request can be turned down. The message tells them why."""


class Conflict(Exception):
    """It does not fit the state of things."""


class Forbidden(Conflict):
    """It is not this person's to do."""
