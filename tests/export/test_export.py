import json
import re

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.errors import InputError
from tempomix.export.references import REFERENCES
from tempomix.results.provenance import running_versions


def test_saved_files_hold_the_tables_and_the_record(analysis, tmp_path):
    analysis.with_names({2: "=early"}).save(tmp_path / "new")
    read = {f.stem: pd.read_csv(f, sep="\t") for f in (tmp_path / "new").glob("*.tsv")}
    for name in ("genes", "bic", "parameters", "samples"):
        expected = getattr(analysis, name).select_dtypes(["number", "bool"])
        np.testing.assert_allclose(
            read[name][expected.columns].astype(float), expected.astype(float)
        )
    assert read["genes"]["gene"].tolist() == analysis.genes["gene"].tolist()
    assert read["clusters"]["name"][1] == "'=early"
    assert len(read["trajectories"]) == 4 * 6

    record = json.loads((tmp_path / "new" / "analysis.json").read_text())
    assert tempomix.Settings(**record["settings"]) == analysis.settings
    assert record["checksum"] == analysis.result.experiment.checksum
    assert record["recommendation"]["n_clusters"] == analysis.result.recommended.n_clusters


def test_every_export_names_the_version_that_made_the_fit(study, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(f"{running_versions.__module__}.__version__", "0.0.7")
        earlier.setattr(np, "__version__", "1.2.3")
        analysis = tempomix.fit(*study[:2], clusters=2)
    analysis.save(tmp_path)
    record = json.loads((tmp_path / "analysis.json").read_text())
    assert (record["software_version"], record["versions"]["NumPy"]) == ("0.0.7", "1.2.3")
    for name in ("methods.txt", "report.html"):
        text = (tmp_path / name).read_text()
        assert set(re.findall(r"Tempomix (\d[.\d]+)", text)) == {"0.0.7"}
        assert "NumPy 1.2.3" in text


def test_a_gaussian_fit_saves_its_check_of_the_transforms(study, analysis, tmp_path):
    gaussian = tempomix.fit(*study[:2], model="gaussian", covariance="VII", clusters=4)
    gaussian.save(tmp_path)
    table = pd.read_csv(tmp_path / "normality.tsv", sep="\t")
    assert table.loc[table["is_used"], "transform"].tolist() == ["log-standardize"]
    assert 'id="normality"' in (tmp_path / "report.html").read_text()
    assert len(gaussian.plot.normality().layout.annotations) >= len(table)
    with pytest.raises(InputError, match="does not transform"):
        analysis.table("normality")


def test_the_workbook_has_a_sheet_for_each_table(analysis, tmp_path):
    analysis.save_workbook(tmp_path / "tables.xlsx")
    sheets = pd.read_excel(tmp_path / "tables.xlsx", sheet_name=None)
    released = ["genes", "clusters", "trajectories", "bic", "parameters", "samples"]
    assert list(sheets) == [*released, "fold_changes", "subclusters"]
    np.testing.assert_allclose(sheets["genes"]["posterior"], analysis.genes["posterior"])


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        (
            {"clusters": "3-5", "seed": 7},
            ["share the shape", "median of ratios", "SQUAREM", "seed 7", "3 to 5 clusters"],
            ["Missing", "Chu"],
        ),
        (
            {"model": "level", "all_genes": True, "normalize": False, "algorithm": "emqn5"},
            ["polynomial of degree 2", "No correction", "5 EM steps", "2,400 genes were clustered"],
            ["F test", "median of ratios", "SQUAREM", "Schwarz"],
        ),
        (
            {"model": "fold-change", "curve": "spline", "fdr": 0.01, "min_fold_change": 3},
            ["Si et al.", "natural cubic spline", "rate of 0.01", "less than 3-fold"],
            ["amplitude"],
        ),
        (
            {"model": "gaussian", "covariance": "VII", "transform": "sqrt", "noise": True},
            ["Yeung et al.", "VII and a uniform noise", "square root"],
            ["negative-binomial"],
        ),
        (
            {"control_genes": ["sim00001", "sim00002"], "leave_out": ["0h_rep1"], "start": "sEM"},
            ["from 2 control genes", "in 17 samples", "left out: 0h_rep1", "start sEM"],
            ["k-means partition"],
        ),
    ],
)
def test_the_methods_say_what_was_done_and_list_what_they_cite(study, settings, said, unsaid):
    methods = tempomix.fit(*study[:2], **{"clusters": 3} | settings).methods
    assert [phrase for phrase in said if phrase not in methods.paragraph] == []
    assert [phrase for phrase in unsaid if phrase in methods.paragraph] == []
    cited = set(re.findall(r"[A-Z]\w+(?: and \w+| et al\.)? (?:19|20)\d\d", methods.paragraph))
    assert methods.references == [REFERENCES[citation] for citation in sorted(cited)]


def test_the_methods_tell_missing_cells_from_filled_ones(study):
    counts = study[0].astype(float)
    counts.iloc[:50, 4] = np.nan
    left, filled = (
        tempomix.fit(counts, study[1], clusters=2, impute=method).methods.paragraph
        for method in (None, "knn")
    )
    assert "Missing values (50) were left out" in left
    assert "50 missing cells" in filled
    assert "knn, 10 neighbours" in filled
    assert "left out of the likelihood" not in filled


def test_a_condition_named_like_a_coefficient_does_not_make_the_curve_a_polynomial(study):
    sheet = study[1].assign(condition=np.where(study[1]["replicate"] == "1", "b6", "dba"))
    fit = tempomix.fit(study[0], sheet, model="gaussian", covariance="VVI", clusters=2)
    assert "in each condition was free at each time point" in fit.methods.paragraph


def test_the_methods_account_for_every_gene(analysis):
    text = analysis.methods.paragraph
    numbers = re.findall(
        r"([\d,]+) (?:were never|never reached|did not change|genes were clus)", text
    )
    assert sum(int(number.replace(",", "")) for number in numbers) == 2400


def test_flat_data_gets_a_report_that_claims_no_clusters(study, tmp_path):
    counts, sheet, truth = study
    flat = tempomix.fit(counts[(truth["cluster"] == 0).to_numpy()], sheet, normalize=True)
    flat.save(tmp_path)
    page = (tmp_path / "report.html").read_text().split("</main>")[0]
    assert "no clusters were sought" in page
    assert "genes fall into" not in page


def test_figures_are_plotly_objects_that_show_the_fit(analysis):
    named = analysis.with_names({1: "early"})
    assert "1 · early" in named.plot.panels(style="ribbons").layout.annotations[0].text
    assert named.plot.overview().data[0].name.startswith("1 · early")
    assert list(named.plot.bic().data[-1].y) == analysis.bic["bic"].tolist()
    assert named.plot.gene("SIM00003") == named.plot.gene(2)
    assert list(named.plot.bic().data[0].y) == analysis.bic["stability"].tolist()
    assert list(named.plot.stability().data[0].y) == analysis.clusters["stability"].tolist()
    for wrong in (named.plot.enrichment, lambda: named.plot.gene("absent")):
        with pytest.raises(InputError):
            wrong()
