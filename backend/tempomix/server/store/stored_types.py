"""Every type that a store holds, with its fields in the present format.

A change here, or in what a field means, is a new format: add its module to `upgrades`.
"""

from tempomix.experiment.experiment import Experiment, Verdict
from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.reading import Sample
from tempomix.imputation.comparison import MethodComparison, MethodScore
from tempomix.io.dataset import Dataset, UploadedFiles
from tempomix.io.gene_sets.sets import GeneSets
from tempomix.notes import Note
from tempomix.preparation.gene_tests import GeneTests
from tempomix.preparation.prepared import BatchEffects, Prepared
from tempomix.results.result import Edit, Fit, Recommendation, Result, Score, Subclusters
from tempomix.server.store.outline import Outline
from tempomix.stats.design import Design
from tempomix.stats.mixture.driver import Step
from tempomix.stats.mixture.family import Mixture
from tempomix.stats.mixture.starts import Trial
from tempomix.stats.stability import Recovery
from tempomix.studies.comparison.rivals import Partition, Sweep
from tempomix.studies.imputation.completed import Imputation

_FIELDS = {
    # Uploads.
    Dataset: "name genes values sample_names lines matrix_checksum sheet id_header notes ambiguous "
    "decimal_mark are_estimates files are_plain_counts are_transcripts n_summed length_scaled",
    UploadedFiles: "counts samples transcripts",
    GeneSets: "name sets genes pairs",
    # Experiments.
    Experiment: "genes values value_kind samples symbol_column time_unit checksum notes questions "
    "filled warnings forced_counts id_header n_repeated_ids files unrounded stages noun methods "
    "verdicts reference",
    Verdict: "sample kind text",
    Sample: "name time condition replicate batch library_size size_factor included",
    Settings: "values transpose decimal_mark sum_duplicates length_correction annotation_columns "
    "sample_columns design accept_design time_unit stages conditions reference leave_out swaps "
    "normalize control_genes model cluster_on clusters min_stability "
    "max_correlation curve degree distribution adjust_batch all_genes genes min_count fdr "
    "min_fold_change covariance transform noise impute neighbors rank algorithm start start_values "
    "runs subsample_size tolerance max_iterations min_size max_size max_coefficient seed",
    Note: "code text advice citations",
    # Results.
    Result: "experiment settings prepared scaled scale notes versions fits recommendation edits",
    Prepared: "value_kind noun layout size_factors status profiles q_values tests dispersions "
    "rows shaping chances_of_flatness batch_effects no_change cluster_on "
    "log_offset transform curve degree notes methods",
    GeneTests: "q_time q_condition q_interaction p_condition p_interaction q_against_reference",
    Layout: "columns conditions design reference",
    Design: "group_of_sample group_times group_conditions",
    BatchEffects: "batch_of_sample effects",
    Fit: "score cluster_ids mixture posteriors curves trajectory_records parameter_records trace "
    "starts methods stability subclusters",
    Subclusters: "labels parents stability is_slice method",
    Score: "id n_clusters covariance log_likelihood bic_log_likelihood n_parameters bic aic icl "
    "iterations converged identifiable flaws near_copies stability",
    Recovery: "jaccard gene_shares together sizes",
    Mixture: "proportions components shared",
    Step: "log_likelihood phase",
    Trial: "name log_likelihood n_genes",
    Recommendation: "fit best_bic reason no_change rule",
    Edit: "n_clusters covariance merge split",
    Outline: "base_file as_uploaded fit_files scores recommendation model n_genes n_clustered "
    "n_missing notes warnings format_version software_version reference",
    # The parts of studies, where they are more than an array.
    Sweep: "partitions refusal",
    Partition: "method n_clusters labels bic",
    Imputation: "values mask annotation method notes reading_notes comparison",
    MethodComparison: "scores n_genes n_hidden is_logged",
    MethodScore: "method description log_error relative_error",
}
STORED_FIELDS = {kind: names.split() for kind, names in _FIELDS.items()}
