"""Estimated counts of transcripts, and STAR's three ways of counting."""

import re

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.io.dataset import read_dataset
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.uploads import read

TIMES = (0, 1, 2, 4, 8, 16)
N_GENES, N_SWITCHES = 2400, 200


@pytest.fixture(scope="module")
def switching(tmp_path_factory):
    """Salmon's files for genes with a 1 kb and a 3 kb isoform. Some flat genes switch isoform."""
    folder, rng = tmp_path_factory.mktemp("salmon"), np.random.default_rng(0)
    data = realistic_experiment(N_GENES, 3, times=TIMES, seed=1)
    switches = np.flatnonzero((data.labels == 0) & (data.counts.mean(axis=1) > 30))[:N_SWITCHES]
    ids = [f"ENST{n:08d}" for n in range(2 * N_GENES)]
    table = pd.DataFrame({"transcript": ids, "gene": [f"g{n // 2}" for n in range(len(ids))]})
    for column, time in enumerate(data.times):
        long = np.full(N_GENES, 0.3)
        long[switches] = TIMES.index(time) / (len(TIMES) - 1)
        lengths = np.tile([1000, 3000], N_GENES) - rng.uniform(150, 200)
        molecules = (data.counts[:, [column]] * np.column_stack([1 - long, long])).ravel()
        reads = rng.poisson(molecules * lengths / 1000) * rng.uniform(0.99, 1.01, len(ids))
        tpm = 1e6 * (reads / lengths) / (reads / lengths).sum()
        quant = {"Name": ids, "Length": np.tile([1000, 3000], N_GENES), "EffectiveLength": lengths}
        (sample := folder / f"{time:g}h_rep{data.replicates[column] + 1}").mkdir()
        pd.DataFrame(quant | {"TPM": tpm, "NumReads": reads}).to_csv(
            sample / "quant.sf", sep="\t", index=False, float_format="%.6f"
        )
    return folder, table, switches


def tximport(files, genes, names):
    """summarizeToGene and lengthScaledTPM, with loops where tximport has matrices."""
    tables = [pd.read_table(file).set_axis(genes) for file in files]
    counts, tpm, length = (
        pd.concat([t[name] for t in tables], axis=1).set_axis(range(len(tables)), axis=1)
        for name in names
    )
    abundance = tpm.groupby(level=0, sort=False).sum()
    weighted = (tpm * length).groupby(level=0, sort=False).sum() / abundance
    for gene in weighted.index[weighted.isna().any(axis=1)]:
        known = weighted.loc[gene].dropna()
        usual = np.exp(np.log(known).mean()) if len(known) else length.loc[[gene]].mean(axis=None)
        weighted.loc[gene] = weighted.loc[gene].fillna(usual)
    if len(abundance) == len(counts):
        weighted = length
    scaled = abundance.mul(weighted.mean(axis=1), axis=0)
    return (scaled * counts.sum() / scaled.sum()).to_numpy()


def test_a_switch_of_isoform_is_not_taken_for_a_change(switching):
    folder, table, switches = switching

    def share_clustered(**settings):
        analysis = tempomix.fit(folder, transcripts=table, clusters=3, **settings)
        return analysis.genes["cluster"].notna()[switches].mean(), analysis.methods.paragraph

    share, methods = share_clustered()
    assert len(switches) == N_SWITCHES and share <= 0.05
    for said in ("4,800 transcripts were summed by gene", "lengthScaledTPM", "were rounded"):
        assert said in methods
    share, methods = share_clustered(length_correction=False)
    assert share > 0.8 and "No correction for transcript length" in methods


def test_summed_counts_agree_with_tximports_formula(switching):
    folder, table, _ = switching
    names = ["NumReads", "TPM", "EffectiveLength"]
    expected = tximport(sorted(folder.glob("*/quant.sf")), table["gene"], names)
    np.testing.assert_allclose(read_dataset(folder, None, table).length_scaled, expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("salmon/*/quant.sf", ["NumReads", "TPM", "EffectiveLength"]),
        ("kallisto/*/abundance.tsv", ["est_counts", "tpm", "eff_length"]),
        ("rsem/*.genes.results", ["expected_count", "TPM", "effective_length"]),
    ],
)
def test_each_tools_files_are_corrected_by_default(public_data, pattern, names):
    files = sorted((public_data / "formats").glob(pattern))
    expected = tximport(files, range(len(pd.read_table(files[0]))), names)
    experiment = read(files)
    np.testing.assert_allclose(experiment.unrounded, expected, rtol=1e-9)
    assert experiment.noun == ("gene" if "rsem" in pattern else "transcript")


def test_the_methods_call_transcripts_transcripts(switching):
    methods = tempomix.fit(switching[0], clusters=2).methods.paragraph
    assert "of 4,800 transcripts" in methods
    assert re.findall(r"(?i).{0,40}\bgenes?\b", methods) == []


def test_a_merged_matrix_is_corrected_by_its_lengths_or_else_gets_a_question(switching):
    folder, table, switches = switching
    files = sorted(folder.glob("*/quant.sf"))
    merged = pd.DataFrame({file.parent.name: pd.read_table(file)["NumReads"] for file in files})
    merged = merged.set_axis(table["transcript"]).round()
    (question,) = tempomix.inspect(merged, transcripts=table).questions
    assert question.option == "--no-length-correction"
    merged.insert(0, "Length", np.tile([1000, 3000], N_GENES))
    genes = tempomix.fit(merged, transcripts=table, clusters=3).genes
    assert genes["cluster"].notna()[switches].mean() <= 0.05


def test_each_star_library_is_read_on_its_own_strand(tmp_path):
    reads = np.random.default_rng(0).poisson(1000, (50, 4))
    shares = {"0h": 0.01, "1h": 0.01, "2h": 0.99, "4h": 0.5}
    expected = []
    for own, (name, share) in zip(reads.T, shares.items(), strict=True):
        forward = np.rint(own * share).astype(int)
        lines = ["N_noFeature\t9\t9\t9"]
        lines += [
            f"g{n}\t{r}\t{f}\t{r - f}" for n, (r, f) in enumerate(zip(own, forward, strict=True))
        ]
        (tmp_path / f"{name}_ReadsPerGene.out.tab").write_text("\n".join(lines))
        expected.append({0.01: own - forward, 0.99: forward, 0.5: own}[share])
    experiment = read(tmp_path)
    np.testing.assert_array_equal(experiment.values.T, expected)
    notes = [note for note in experiment.notes if "STAR" in note]
    assert notes[0] == "Took STAR's reverse-strand counts."
    assert re.search("forward-strand counts for .*2h_", notes[1])
    assert re.search("unstranded counts for .*4h_", notes[2])
