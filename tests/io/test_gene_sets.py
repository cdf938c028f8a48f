import gzip

import pandas as pd
import pytest

from tempomix.errors import InputError
from tempomix.io.gene_sets.sets import read_gene_sets
from tempomix.io.tables.uploads import Upload

SETS = {"GO:0001": {"a1", "b2", "c3"}, "GO:0002": {"c3", "d4"}}
PAIRS = [(gene, term) for term, genes in SETS.items() for gene in sorted(genes)]
GMT = "GO:0001\tfirst, of two\ta1\tb2\tc3\ta1\nGO:0002\tna\tc3\td4\t\t\n"


def members(collection):
    sets, genes = collection.pairs.T
    ids = collection.genes["gene"].iloc[genes]
    assert len(set(zip(sets, genes, strict=True))) == len(sets)
    return ids.groupby(collection.sets["set"].to_numpy()[sets]).agg(set).to_dict()


def lines(template, header=""):
    return header + "".join(template.format(gene=gene, term=term) for gene, term in PAIRS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sets.gmt", GMT),
        ("sets.txt", GMT.replace("\n", "\r\n").encode("utf-16")),
        ("sets.gmt.gz", gzip.compress(GMT.encode())),
        ("sets.tsv", lines("{gene}\t{term}\n")),
        ("sets.tsv", lines("{term}\t{gene}\n", "# a remark\n")),
        ("sets.csv", lines('"{term}","{gene}"\n', '\ufeff"term","gene"\n')),
        ("r.csv", lines('"1","{term}","{gene}"\n', '"","term","gene"\n')),
        (
            "mart.txt",
            lines("{gene}\t{term}\ta name\n", "Gene stable ID\tGO term accession\tName\n"),
        ),
        ("titled.csv", lines("{gene},{term}\n", "Our sets,\n,\ngene,term\n")),
        ("last.tsv", lines("a name\t{term}\t{gene}\n", "name\tterm\tgene\n")),
        ("ids.tsv", lines("{gene}\tx\t{term}\n", "Gene stable ID\tGene name\tGO id\n")),
        ("wide.csv", lines("C5,of {term},{term},{gene},x\n", "gs_cat,gs_name,gs_id,gene,note\n")),
        ("worded.txt", "GO:0001\tgenes of growth\ta1\tb2\tc3\nGO:0002\tna\tc3\td4\n"),
        ("members.csv", lines("{term},{gene}\n", "gene set,member\n")),
        ("topgo.map", "a1\tGO:0001\nb2\tGO:0001\nc3\tGO:0001, GO:0002\nd4\tGO:0002\ne5\t\n"),
        ("lists.tsv", "GO:0001\ta1,b2,c3\nGO:0002\tc3; d4\n"),
    ],
)
def test_every_layout_gives_the_same_sets(name, content):
    upload = Upload(name, content if isinstance(content, bytes) else content.encode())
    assert members(read_gene_sets(upload)) == SETS


def test_a_table_with_headers_is_told_from_a_gmt_file_and_names_its_sets():
    table = b"gene,GO domain,GO term name,GO id\na,bp,growth,GO:0001\nb,bp,growth,GO:0001\n"
    assert read_gene_sets(Upload("x.csv", table)).sets.to_numpy().tolist() == [
        ["GO:0001", "growth"]
    ]
    gmt = b"GO_GROWTH\tgenes of growth\ta\tb\nGO_DEATH\tna\tc\td\n"
    assert members(read_gene_sets(Upload("x.txt", gmt)))["GO_GROWTH"] == {"a", "b"}
    plain = b"a,Hh pathway,gene expression\nb,Hh pathway,gene expression\n"
    assert members(read_gene_sets(Upload("x.csv", plain))) == {"Hh pathway": {"a", "b"}}


def test_a_dataframe_is_read_like_a_table():
    assert members(read_gene_sets(pd.DataFrame(PAIRS, columns=["x", "y"]))) == SETS


def test_without_headers_the_genes_are_the_more_varied_column_unless_the_user_says():
    upload = Upload("sets.tsv", b"early\ta1\nearly\tb2\nlate\tc3\n")
    assert members(read_gene_sets(upload)) == {"early": {"a1", "b2"}, "late": {"c3"}}
    assert members(read_gene_sets(upload, gene_column=1))["c3"] == {"late"}


def test_a_set_is_named_by_its_description_only_if_its_id_says_nothing(public_data):
    assert read_gene_sets(Upload("x.gmt", GMT.encode())).sets["name"].tolist() == [
        "first, of two",
        "GO:0002",
    ]
    hallmark = read_gene_sets(public_data / "formats" / "hallmark.gmt")
    assert len(hallmark.sets) == 50
    assert hallmark.sets["name"].str.startswith("HALLMARK_").all()


def test_the_public_collections_have_their_published_sizes(public_data):
    for name, sizes in {"pombase_goslim_bp": (57, 4628), "fly_go_bp": (903, 8487)}.items():
        collection = read_gene_sets(public_data / "genesets" / f"{name}.gmt")
        assert (collection.name, len(collection.sets), len(collection.genes)) == (name, *sizes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a1\nb2\nc3\n", "holds no gene sets"),
        (b"# only a remark\n", "holds no gene sets"),
        (b"db\ta1\tx\tGO:0001\ndb\tb2\ty\tGO:0001\n", "Keep two columns"),
        (b"gene\ts1\ts2\ts3\na1\t5\t0\t12\nb2\t7\t1\t3\n", "matrix"),
        (b"", "is empty"),
    ],
)
def test_other_files_are_refused_with_the_reason(content, message):
    with pytest.raises(InputError, match=message):
        read_gene_sets(Upload("other.txt", content))


def test_a_table_may_have_more_lines_than_a_matrix_has_genes():
    lines = (f"gene{n % 20_000}\tGO:{n // 20:07}" for n in range(300_000))
    sets = read_gene_sets(Upload("go.tsv", "\n".join(lines).encode()))
    assert (len(sets.sets), len(sets.genes), len(sets.pairs)) == (15_000, 20_000, 300_000)


def test_an_open_quotation_does_not_swallow_the_sets_below():
    content = b'A\tna\tg1\tg2\nB\t"odd\tg1\tg3\nC\tna\tg2\tg3\n'
    with pytest.raises(InputError, match="line 2: a cell runs on"):
        read_gene_sets(Upload("sets.gmt", content))
