"""Deleting for good: the only code that removes an analysis or a dataset."""

import shutil
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, select, update

from tempomix.server.store.rows import (
    AnalysisRow,
    ClassTableRow,
    DatasetRow,
    IdentifiedRow,
    JobRow,
    StudyRow,
    now,
)
from tempomix.server.store.store import Store

UNUSED_UPLOAD_LIFE = timedelta(days=30)


def empty_trash(store: Store, trashed_before: datetime) -> None:
    """Delete these analyses with their studies, and the uploads that no other analysis uses."""
    doomed = AnalysisRow.trashed_at <= trashed_before
    with store.transaction() as session:
        deletion = delete(AnalysisRow).where(doomed)
        deleted = session.execute(deletion.returning(AnalysisRow.id, AnalysisRow.dataset_id)).all()
        for analysis_id, _ in deleted:
            children = update(AnalysisRow).filter_by(parent_id=analysis_id)
            session.execute(children.values(parent_id=None))
    _delete_unused(store, DatasetRow.id.in_({dataset_id for _, dataset_id in deleted}))


def delete_expired(store: Store) -> None:
    empty_trash(store, now() - timedelta(days=store.config.trash_days))
    _delete_unused(store, DatasetRow.created_at < now() - UNUSED_UPLOAD_LIFE)


def _delete_unused(store: Store, datasets: ColumnElement[bool]) -> None:
    unused = datasets & ~exists().where(AnalysisRow.dataset_id == DatasetRow.id)
    unused_ids = select(DatasetRow.id).where(unused)
    their_classes = delete(ClassTableRow).where(ClassTableRow.dataset_id.in_(unused_ids))
    abandoned = (
        ~exists().where(AnalysisRow.id == JobRow.id),
        ~exists().where(StudyRow.id == JobRow.study_id),
    )
    with store.transaction() as session:
        session.execute(delete(StudyRow).where(StudyRow.dataset_id.in_(unused_ids)))
        rows: list[IdentifiedRow] = [
            *session.scalars(their_classes.returning(ClassTableRow)),
            *session.scalars(delete(DatasetRow).where(unused).returning(DatasetRow)),
            *session.scalars(delete(JobRow).where(*abandoned).returning(JobRow)),
        ]
    for row in rows:
        shutil.rmtree(store.folder_of(row), ignore_errors=True)
