"""Everything that a server keeps: rows in a database, and files in the data folder."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd
from sqlalchemy import ColumnElement, Executable, delete, func, insert, literal, or_, select, update
from sqlalchemy.orm import sessionmaker

from tempomix.errors import InputError
from tempomix.io.dataset import Dataset
from tempomix.io.gene_sets.sets import GeneSets
from tempomix.results.result import Fit, Result
from tempomix.server.store.cache import FileCache
from tempomix.server.store.config import ServerConfig
from tempomix.server.store.database import connect, insert_for, migrate
from tempomix.server.store.errors import Conflict, DiskFull, NotFound
from tempomix.server.store.format import from_plain, load, save
from tempomix.server.store.outline import Outline
from tempomix.server.store.results import read_result
from tempomix.server.store.rows import (
    UNFINISHED,
    AnalysisRow,
    ClassTableRow,
    ClusterNameRow,
    DatasetRow,
    GeneSetsRow,
    IdentifiedRow,
    JobRow,
    new_id,
)

R = TypeVar("R", bound=IdentifiedRow)
T = TypeVar("T")


class Store:
    """Values that it returns are cached and shared between requests: do not change them."""

    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self.engine = connect(config)
        self.transaction = sessionmaker(self.engine, expire_on_commit=False).begin
        # A lone statement needs no BEGIN and COMMIT, which would double its trips to the server.
        alone = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        self.statement = sessionmaker(alone, expire_on_commit=False)
        self.files = FileCache(config.cache_size)

    @classmethod
    def open(cls, config: ServerConfig) -> Self:
        """Create the store, or bring it up to date."""
        try:
            config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{config.data_dir} cannot be the data folder: {error}") from None
        store = cls(config)
        migrate(store.engine, config.data_dir)
        return store

    def folder_of(self, row: IdentifiedRow) -> Path:
        return self.config.data_dir / row.__tablename__ / row.id

    def attempt_folder(self, job: JobRow) -> Path:
        return self.folder_of(job) / str(job.attempt)

    def discard_attempt(self, job: JobRow) -> None:
        shutil.rmtree(self.attempt_folder(job), ignore_errors=True)

    def value_file(self, row: IdentifiedRow) -> Path:
        """The one file of an upload, or of a part of a study."""
        folder = self.attempt_folder(row) if isinstance(row, JobRow) else self.folder_of(row)
        return folder / "value.zip"

    def has_room(self) -> bool:
        return shutil.disk_usage(self.config.data_dir).free >= self.config.min_free_disk

    def require_room(self) -> None:
        if not self.has_room():
            raise DiskFull

    def scalars(self, query: Executable) -> list[Any]:
        """The first column, or the mapped object, of each row that a query finds."""
        with self.statement() as session:
            return list(session.scalars(query))

    def execute(self, change: Executable) -> None:
        """Make one change, in a transaction of its own."""
        with self.transaction() as session:
            session.execute(change)

    def row(self, table: type[R], row_id: str, noun: str) -> R:
        with self.statement() as session:
            row = session.get(table, row_id)
        if row is None:
            raise NotFound(f"There is no such {noun}. It may have been deleted.")
        return row

    def _add(self, row: IdentifiedRow, value: object) -> str:
        self.require_room()
        row.id = new_id()
        save(self.value_file(row), value)
        with self.transaction() as session:
            session.add(row)
        return row.id

    def _delete(self, row: IdentifiedRow) -> None:
        self.execute(delete(type(row)).filter_by(id=row.id))
        shutil.rmtree(self.folder_of(row), ignore_errors=True)

    def _rows(self, table: type[R], **wanted: str) -> list[R]:
        return self.scalars(select(table).filter_by(**wanted).order_by(table.created_at))

    def _value(self, row: IdentifiedRow, kind: type[T]) -> T:
        path = self.value_file(row)
        return self.files.read(path, [path], partial(load, kind=kind))[0]

    # Datasets

    def add_dataset(self, dataset: Dataset, name: str | None = None) -> str:
        row = DatasetRow(name=name or dataset.name, checksum=dataset.checksum)
        self._add(row, dataset)
        self.files.keep(self.value_file(row), dataset)  # a preview or an analysis comes next
        return row.id

    def dataset_row(self, dataset_id: str) -> DatasetRow:
        return self.row(DatasetRow, dataset_id, "dataset")

    def dataset(self, dataset_id: str) -> Dataset:
        return self._value(self.dataset_row(dataset_id), Dataset)

    # Analyses

    def analysis(self, analysis_id: str) -> AnalysisRow:
        return self.row(AnalysisRow, analysis_id, "analysis")

    def analyses(
        self,
        search: str = "",
        owner: str | None = None,
        parent_id: str | None = None,
        trashed: bool = False,
        offset: int = 0,
        limit: int | None = None,
    ) -> tuple[list[AnalysisRow], int]:
        """One page of the analyses that match every word, newest first, and how many match."""
        texts = (AnalysisRow.title, AnalysisRow.owner, DatasetRow.name)
        wanted: list[ColumnElement[bool]] = [
            or_(*(text.icontains(word, autoescape=True) for text in texts))
            for word in search.split()
        ]
        wanted.append(AnalysisRow.trashed_at.is_not(None) == trashed)
        if owner is not None:
            wanted.append(AnalysisRow.owner == owner)
        if parent_id is not None:
            wanted.append(AnalysisRow.parent_id == parent_id)
        matches = select(AnalysisRow).join(DatasetRow).where(*wanted)
        page = matches.order_by(AnalysisRow.created_at.desc()).offset(offset).limit(limit)
        with self.statement() as session:
            total = session.scalar(matches.with_only_columns(func.count(AnalysisRow.id)))
            return list(session.scalars(page)), total or 0

    def owners(self) -> list[str]:
        named = select(AnalysisRow.owner).where(AnalysisRow.owner != "").distinct()
        return sorted(self.scalars(named), key=str.casefold)

    def edit_analysis(self, analysis_id: str, **changes: Any) -> AnalysisRow:
        if changes:
            self.execute(update(AnalysisRow).filter_by(id=analysis_id).values(changes))
        return self.analysis(analysis_id)

    def result(self, analysis: AnalysisRow) -> Result:
        """While the analysis runs, this has the fits that are done so far."""
        job = analysis.job
        if job.outline is None:
            state = "has no fit yet" if job.status in UNFINISHED else f"is {job.status}"
            raise Conflict(f"This analysis {state}. {job.error or ''}".strip())
        upload = self.value_file(DatasetRow(id=analysis.dataset_id))
        outline = from_plain(Outline, job.outline)
        return read_result(outline, self.attempt_folder(job), upload, self.files)

    # Users' names for clusters

    def cluster_names(self, analysis_id: str, fit: Fit) -> dict[int, ClusterNameRow]:
        """The `name` and `note` of each cluster that was given any, by its number from 1."""
        query = select(ClusterNameRow).filter_by(analysis_id=analysis_id)
        rows = {row.cluster_id: row for row in self.scalars(query)}
        return {number: rows[key] for number, key in enumerate(fit.cluster_ids, 1) if key in rows}

    def copy_cluster_names(self, parent_id: str, analysis_id: str) -> None:
        """Each then shows on whichever cluster of the new analysis has kept its id."""
        kept = ClusterNameRow.cluster_id, ClusterNameRow.name, ClusterNameRow.note
        theirs = select(literal(analysis_id), *kept).where(ClusterNameRow.analysis_id == parent_id)
        self.execute(insert(ClusterNameRow).from_select(["analysis_id", *kept], theirs))

    def name_cluster(self, analysis_id: str, fit: Fit, cluster: int, name: str, note: str) -> None:
        if not 1 <= cluster <= fit.n_clusters:
            raise NotFound(f"This fit has no cluster {cluster}.")
        key = {"analysis_id": analysis_id, "cluster_id": fit.cluster_ids[cluster - 1]}
        texts = {"name": name, "note": note}
        upsert = insert_for(self.engine)(ClusterNameRow).values(key | texts)
        self.execute(upsert.on_conflict_do_update(index_elements=list(key), set_=texts))

    # Collections of gene sets

    def add_gene_sets(self, name: str, collection: GeneSets, summary: dict[str, Any]) -> str:
        """`summary` is kept in the row, for lists that should not open every collection."""
        return self._add(GeneSetsRow(name=name, summary=summary), collection)

    def gene_sets_rows(self) -> list[GeneSetsRow]:
        return self._rows(GeneSetsRow)

    def gene_sets_row(self, collection_id: str) -> GeneSetsRow:
        return self.row(GeneSetsRow, collection_id, "collection of gene sets")

    def gene_sets(self, collection_id: str) -> GeneSets:
        return self._value(self.gene_sets_row(collection_id), GeneSets)

    def delete_gene_sets(self, collection_id: str) -> None:
        self._delete(self.gene_sets_row(collection_id))

    # Tables of known classes

    def add_class_table(self, dataset_id: str, name: str, table: pd.DataFrame) -> str:
        return self._add(ClassTableRow(dataset_id=dataset_id, name=name), table)

    def class_tables(self, dataset_id: str) -> list[ClassTableRow]:
        return self._rows(ClassTableRow, dataset_id=dataset_id)

    def class_table(self, dataset_id: str, table_id: str) -> tuple[ClassTableRow, pd.DataFrame]:
        for row in self._rows(ClassTableRow, dataset_id=dataset_id, id=table_id):
            return row, self._value(row, pd.DataFrame)
        raise NotFound("This dataset has no such table of classes. It may have been deleted.")

    def delete_class_table(self, dataset_id: str, table_id: str) -> None:
        self._delete(self.class_table(dataset_id, table_id)[0])
