import io
import json
from dataclasses import dataclass, fields, replace
from unittest.mock import patch
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.results.result import Result
from tempomix.results.sweep import run_analysis
from tempomix.server.jobs.execution import run_queued_jobs
from tempomix.server.store.archive import MANIFEST
from tempomix.server.store.errors import NewerFormat
from tempomix.server.store.format import load, save
from tempomix.server.store.results import ResultWriter
from tempomix.server.store.stored_types import STORED_FIELDS


@dataclass(frozen=True)
class Specimen:
    array: np.ndarray
    table: pd.DataFrame
    sets: dict[str, tuple[str, ...]]
    number: float


def assert_same(actual, expected):
    assert type(actual) is type(expected) or isinstance(expected, np.generic)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(actual, expected, check_exact=True)
    elif isinstance(expected, np.ndarray | float):
        np.testing.assert_array_equal(actual, expected, strict=True)
    elif hasattr(expected, "__dataclass_fields__"):
        for field in fields(expected):
            assert_same(getattr(actual, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    else:
        assert actual == expected


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    array=arrays.arrays(st.sampled_from(["f8", "f4", "i8", "?"]), arrays.array_shapes(min_side=0)),
    names=st.lists(st.text(max_size=3), min_size=1, max_size=4),
    sets=st.dictionaries(st.sampled_from(["array", "fields", ""]), st.tuples(st.text())),
    number=st.floats(),
)
def test_a_value_comes_back_as_it_was(tmp_path_factory, array, names, sets, number):
    path = tmp_path_factory.getbasetemp() / "specimen.zip"
    specimen = Specimen(array, pd.DataFrame([names], columns=names), sets, number)
    with patch.dict(STORED_FIELDS, {Specimen: list(vars(specimen))}):
        save(path, specimen)
        assert_same(load(path, Specimen), specimen)


@pytest.mark.parametrize(("largest", "n_bytes"), [(2**24, 4), (2**24 + 1, 8), (0.1, 8), (1e300, 8)])
def test_counts_take_half_the_room_only_if_none_would_change(tmp_path, largest, n_bytes):
    counts = np.r_[np.nan, np.arange(9998), largest]
    save(tmp_path / "a.zip", counts)
    assert_same(load(tmp_path / "a.zip", np.ndarray), counts)
    assert (tmp_path / "a.zip").stat().st_size // len(counts) == n_bytes


@pytest.mark.parametrize("model", ["pattern", "level"])
def test_a_result_comes_back_as_it_was_and_each_fit_is_written_once(tmp_path, dataset, model):
    options = Settings(model=model, clusters="1-3")
    writer = ResultWriter(tmp_path / "parts", dataset)
    experiment = build_experiment(dataset, options)
    result = run_analysis(experiment, options, lambda now: now.result and writer.write(now.result))
    writer.write(result)
    assert (
        len(list((tmp_path / "parts").iterdir())) == 1 + 3 + 1
    )  # one again, with its sub-clusters

    save(tmp_path / "whole.zip", result)
    assert_same(load(tmp_path / "whole.zip", Result), result)


@pytest.mark.parametrize(
    ("added", "options", "as_uploaded"),
    [
        (0, {}, ["values"]),
        (np.nan, {}, ["values"]),
        (np.nan, {"impute": "row"}, []),
        (0.25, {"values": "counts"}, ["unrounded"]),
    ],
)
def test_a_result_has_its_own_matrix_only_if_that_differs_from_the_upload(
    jobs, make_jobs, dataset, added, options, as_uploaded
):
    values = dataset.values.copy()
    values[::7, 1] += added
    dataset = replace(dataset, values=values, are_plain_counts=False)
    options = Settings(clusters="2", **options)
    row = jobs.analyse(jobs.store.add_dataset(dataset), options)
    run_queued_jobs(jobs.store, "worker")

    store = make_jobs().store
    row = store.analysis(row.id)
    assert_same(store.result(row), run_analysis(build_experiment(dataset, options), options))
    base = load(store.attempt_folder(row.job) / row.job.outline["base_file"], Result)
    matrices = {name: getattr(base.experiment, name) for name in ("values", "unrounded")}
    assert [name for name, m in matrices.items() if m is not None and not m.size] == as_uploaded


def test_a_pickle_is_not_read(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{"any": "object"}]), allow_pickle=True)
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"format": 1, "value": {"array": "0.npy"}}))
        archive.writestr("0.npy", pickled.getvalue())
    with pytest.raises(ValueError, match="allow_pickle"):
        load(tmp_path / "a.zip", np.ndarray)


def test_a_newer_file_is_refused(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"format": 99, "value": 1}))
    with pytest.raises(NewerFormat):
        load(tmp_path / "a.zip", int)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    save(tmp_path / "a.zip", 1)
    with pytest.raises(TypeError):
        save(tmp_path / "a.zip", [np.zeros(3), object()])
    assert load(tmp_path / "a.zip", int) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]
