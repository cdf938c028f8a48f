"""The database's tables. A change here needs a migration."""

import json
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal
from uuid import uuid4

from sqlalchemy import BigInteger, DateTime, Dialect, ForeignKey, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

JobStatus = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


def new_id() -> str:
    return uuid4().hex[:20]


def now() -> datetime:
    return datetime.now(UTC)


class PlainText(TypeDecorator[str]):
    """PostgreSQL refuses the NUL character, which a file name or a search may hold."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


class Json(TypeDecorator[Any]):
    """JSON as text, because PostgreSQL's own type refuses an infinite log-likelihood."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class Moment(TypeDecorator[datetime]):
    """Stored in UTC without its zone, which SQLite cannot keep."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Row(DeclarativeBase):
    type_annotation_map: ClassVar = {
        str: PlainText,
        JobStatus: PlainText,
        dict[str, Any]: Json,
        datetime: Moment,
    }


class IdentifiedRow(Row):
    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    created_at: Mapped[datetime] = mapped_column(default=now)


class DatasetRow(IdentifiedRow):
    __tablename__ = "datasets"

    name: Mapped[str]
    checksum: Mapped[str]


class GeneSetsRow(IdentifiedRow):
    """A collection of gene sets, for everyone on the server."""

    __tablename__ = "gene_set_collections"

    name: Mapped[str]
    summary: Mapped[dict[str, Any]]


class ClassTableRow(IdentifiedRow):
    """Known classes of a dataset's genes, with which a clustering can be compared."""

    __tablename__ = "class_tables"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    name: Mapped[str]


class JobRow(IdentifiedRow):
    """An analysis, under the same id, or one part of a study."""

    __tablename__ = "jobs"

    study_id: Mapped[str | None] = mapped_column(index=True)
    part: Mapped[int] = mapped_column(default=0)
    status: Mapped[JobStatus] = mapped_column(default="queued", index=True)
    attempt: Mapped[int] = mapped_column(default=0)
    """Rises with each claim. Only the latest attempt may write to the row."""
    crashes: Mapped[int] = mapped_column(default=0)
    worker_id: Mapped[str | None]
    progress: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")
    error: Mapped[str | None]
    outline: Mapped[dict[str, Any] | None]
    """An analysis's `Outline`, from its first fit on."""
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class AnalysisRow(IdentifiedRow):
    __tablename__ = "analyses"

    id: Mapped[str] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    parent_id: Mapped[str | None] = mapped_column(index=True)
    derivation: Mapped[dict[str, Any] | None]
    """`kind` and `parameters`, if it is made from its parent's result and not fitted afresh."""
    title: Mapped[str]
    owner: Mapped[str]
    settings: Mapped[dict[str, Any]]
    trashed_at: Mapped[datetime | None]

    job: Mapped[JobRow] = relationship(lazy="joined", innerjoin=True)
    dataset: Mapped[DatasetRow] = relationship(lazy="joined", innerjoin=True)


class StudyRow(IdentifiedRow):
    __tablename__ = "studies"

    kind: Mapped[str]
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    analysis_id: Mapped[str | None] = mapped_column(
        ForeignKey("analyses.id", ondelete="CASCADE"), index=True
    )
    parameters: Mapped[dict[str, Any]]


class ClusterNameRow(Row):
    __tablename__ = "cluster_names"

    analysis_id: Mapped[str] = mapped_column(
        ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True
    )
    cluster_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    note: Mapped[str]


class WorkerRow(Row):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    heartbeat: Mapped[int] = mapped_column(BigInteger)
    """In seconds by the database's clock, so that the hosts' clocks need not agree."""
    is_ready: Mapped[bool] = mapped_column(default=False)
    job_id: Mapped[str | None]
    """What it is computing, which it may since have been told to drop."""
