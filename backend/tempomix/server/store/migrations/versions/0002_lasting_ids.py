"""Bring the rows to format 2, in which fits and clusters have ids."""

from alembic import op
from sqlalchemy import Column, ForeignKey, Text, column, select, table, text, update

from tempomix.server.store.rows import Json
from tempomix.server.store.upgrades import format_1

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    connection = op.get_bind()
    for rows in (
        table("jobs", column("id"), column("outline", Json)),
        table("analyses", column("id"), column("settings", Json)),
        table("studies", column("id"), column("kind"), column("parameters", Json)),
    ):
        for row in connection.execute(select(rows)).mappings().all():
            upgraded = format_1.row(rows.name, dict(row))
            if upgraded != row:
                connection.execute(update(rows).filter_by(id=row["id"]).values(upgraded))

    names = connection.execute(text("SELECT * FROM cluster_names")).mappings().all()
    op.drop_table("cluster_names")
    renewed = op.create_table(
        "cluster_names",
        Column(
            "analysis_id", Text, ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True
        ),
        Column("cluster_id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("note", Text, nullable=False),
    )
    op.bulk_insert(renewed, [format_1.row("cluster_names", dict(row)) for row in names])
