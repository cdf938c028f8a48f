"""The mistakes that people make in scripts lose nothing, and get a message that helps."""

import json
import subprocess

import pandas as pd
import pytest

import tempomix
from tempomix import InputError
from tempomix.experiment.example import write_simulation
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.server import TEMPOMIX


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    simulation = realistic_experiment(2000, 4, times=(0, 1, 2, 4, 8), seed=1)
    return write_simulation(simulation, tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module")
def analysis(files):
    return tempomix.fit(*files, clusters="2-5")


def fit_in_the_shell(files, *options):
    command = [TEMPOMIX, "fit", files[0], "--samples", files[1], *map(str, options)]
    return subprocess.run(command, capture_output=True, text=True)


def first_cluster(analysis):
    return analysis.genes.query("cluster == 1")["gene"].tolist()


def test_results_never_overwrite_the_sample_sheet(files, analysis, tmp_path):
    sheet = files[1].read_bytes()
    done = fit_in_the_shell(files, "--out", files[1].parent)
    assert (done.returncode, files[1].read_bytes()) == (2, sheet)
    assert "would overwrite" in done.stderr


@pytest.mark.parametrize("name", ["samples.tsv", "genes.tsv", "methods.txt", "analysis.json"])
def test_a_result_that_the_user_edited_is_not_replaced(analysis, tmp_path, name):
    analysis.save(tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write("a remark\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=f"would overwrite .*{name}"):
        analysis.with_clusters(2).save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_users_own_enrichment_beside_the_results_stays(analysis, tmp_path):
    analysis.save(tmp_path)
    (tmp_path / "enrichment.tsv").write_text("mine")
    analysis.with_clusters(2).save(tmp_path)
    with pytest.raises(InputError, match=r"would overwrite .*enrichment\.tsv"):
        analysis.with_gene_sets({"first": first_cluster(analysis)}).save(tmp_path)
    assert (tmp_path / "enrichment.tsv").read_text() == "mine"


def test_no_table_of_an_earlier_analysis_stays(analysis, tmp_path):
    analysis.with_gene_sets({"first": first_cluster(analysis)}).save(tmp_path)
    assert pd.read_csv(tmp_path / "enrichment.tsv", sep="\t")["set"][0] == "first"
    (tmp_path / "notes.txt").write_text("mine")
    analysis.with_clusters(2).save(tmp_path)
    assert len(pd.read_csv(tmp_path / "clusters.tsv", sep="\t")) == 2
    assert not (tmp_path / "enrichment.tsv").exists()
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_saved_record_repeats_the_fit_that_was_saved(files, analysis, tmp_path):
    assert analysis.n_clusters != 3
    analysis.with_clusters(3).save(tmp_path / "a")
    fit_in_the_shell(files, "--settings", tmp_path / "a/analysis.json", "--out", tmp_path / "b")
    assert (tmp_path / "b/genes.tsv").read_bytes() == (tmp_path / "a/genes.tsv").read_bytes()


def test_the_shell_gives_the_stability_and_enrichment_of_python(files, analysis, tmp_path):
    sets = tmp_path / "sets.gmt"
    sets.write_text("\t".join(["first", "", *first_cluster(analysis)]))
    options = "--clusters", "2-5", "--stability", "--gene-sets", sets
    fit_in_the_shell(files, *options, "--out", tmp_path / "a")
    analysis.with_stability().with_gene_sets(sets).save(tmp_path / "b")
    for name in ("clusters.tsv", "enrichment.tsv"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_file_of_genes_needs_its_at_sign(files, analysis, tmp_path):
    listing = tmp_path / "list.txt"
    listing.write_text("\n".join(first_cluster(analysis)))
    options = "--clusters", 1, "--out", tmp_path / "out", "--genes"
    assert f"Write @{listing}" in fit_in_the_shell(files, *options, listing).stderr
    fit_in_the_shell(files, *options, f"@{listing}")
    record = json.loads((tmp_path / "out/analysis.json").read_text())
    assert record["n_clustered"] == len(first_cluster(analysis))


def test_a_setting_that_the_model_ignores_is_named(files):
    [warning] = tempomix.inspect(*files, covariance="VVV", noise=True).warnings
    assert warning.endswith("covariance, noise.")
    assert not tempomix.inspect(*files, model="gaussian", covariance="VVV").warnings


def test_settings_are_taken_as_people_type_them():
    settings = tempomix.Settings.from_options(model="Gaussian", covariance="vvv", conditions="wt")
    assert (settings.model, settings.covariance, settings.conditions) == ("gaussian", "VVV", ["wt"])


def test_clusters_to_merge_may_come_as_a_list(analysis):
    pd.testing.assert_frame_equal(analysis.merge([1, 2]).genes, analysis.merge(1, 2).genes)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda a: tempomix.fit("x", n_clusters=4), "no such option; try clusters$"),
        (lambda a: tempomix.fit("x", genes=list(range(5000))), "^genes: [^;]*string$"),
        (lambda a: a.with_clusters("3"), "with '3' clusters. It has 2, 3, 4, 5"),
        (lambda a: a.with_names({9: "x"}), "not 9"),
        (lambda a: a.plot.panels(spacing="logg"), "spacing: .*'log'"),
        (lambda a: a.with_gene_sets({"s": ["g"]}, backgroud="all"), "try background"),
    ],
)
def test_a_slip_is_named(analysis, slip, message):
    with pytest.raises(InputError, match=message):
        slip(analysis)


def test_a_simulation_never_overwrites_real_counts(tmp_path):
    (tmp_path / "counts.tsv").write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        tempomix.simulate(genes=50).save(tmp_path)
    assert (tmp_path / "counts.tsv").read_text() == "mine"

    for _ in range(2):
        counts, _ = tempomix.simulate(genes=50).save(tmp_path / "simulated")
    counts.write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        tempomix.simulate(genes=50).save(counts.parent)
