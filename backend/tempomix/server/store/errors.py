"""What can go wrong in a store, in words for its users."""

from tempomix.errors import InputError

DISK_FULL = "The server's disk is full. Empty the trash or free some space, then try again."


class NotFound(InputError):
    pass


class Conflict(InputError):
    """The request is sound, but not in the state that things are in now."""


class QueueFull(InputError):
    pass


class DiskFull(InputError):
    def __init__(self) -> None:
        super().__init__(DISK_FULL)


class NewerFormat(InputError):
    def __init__(self, what: object) -> None:
        super().__init__(
            f"{what} was written by a newer version of Tempomix and has been left as it is. "
            "Upgrade Tempomix to open it."
        )


class Unreadable(InputError):
    def __init__(self, field: str) -> None:
        super().__init__(f'Something stored does not match its format, in the field "{field}".')
