"""A module for each past format, which brings what it stored to the next one.

Each has `value(kind, plain, context)` for a file and `row(table, columns)` for a row of the
database or of a backup.
"""

from tempomix.server.store.upgrades import format_1

UPGRADES = [format_1]
