"""Create the tables of format 1."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, Double, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def required(name: str, *kind: Any, **options: Any) -> Column[Any]:
    return Column(name, *kind, nullable=False, **options)


def create_records(table: str, *columns: Column[Any]) -> None:
    op.create_table(
        table, required("id", Text, primary_key=True), required("created_at", DateTime), *columns
    )


def upgrade() -> None:
    create_records("datasets", required("name", Text), required("checksum", Text))
    create_records("gene_set_collections", required("name", Text), required("summary", Text))
    create_records(
        "class_tables",
        required("dataset_id", Text, ForeignKey("datasets.id"), index=True),
        required("name", Text),
    )
    create_records(
        "jobs",
        Column("study_id", Text, index=True),
        required("part", Integer),
        required("status", Text, index=True),
        required("attempt", Integer),
        required("crashes", Integer),
        Column("worker_id", Text),
        required("progress", Double),
        required("message", Text),
        Column("error", Text),
        Column("outline", Text),
        Column("started_at", DateTime),
        Column("finished_at", DateTime),
    )
    op.create_table(
        "analyses",
        required("id", Text, ForeignKey("jobs.id"), primary_key=True),
        required("created_at", DateTime),
        required("dataset_id", Text, ForeignKey("datasets.id"), index=True),
        Column("parent_id", Text, index=True),
        Column("derivation", Text),
        required("title", Text),
        required("owner", Text),
        required("settings", Text),
        Column("trashed_at", DateTime),
    )
    create_records(
        "studies",
        required("kind", Text),
        required("dataset_id", Text, ForeignKey("datasets.id"), index=True),
        Column("analysis_id", Text, ForeignKey("analyses.id", ondelete="CASCADE"), index=True),
        required("parameters", Text),
    )
    op.create_table(
        "cluster_names",
        Column(
            "analysis_id", Text, ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True
        ),
        Column("n_clusters", Integer, primary_key=True),
        Column("covariance", Text, primary_key=True),
        Column("cluster", Integer, primary_key=True),
        required("name", Text),
        required("note", Text),
    )
    op.create_table(
        "workers",
        required("id", Text, primary_key=True),
        required("heartbeat", BigInteger),
        required("is_ready", Boolean),
        Column("job_id", Text),
    )
