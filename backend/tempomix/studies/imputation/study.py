from tempomix.analysis.imputation import compare_methods
from tempomix.analysis.imputation.comparison import Comparison
from tempomix.analysis.reading.build import build_experiment
from tempomix.analysis.reading.dataset import Dataset
from tempomix.analysis.settings import Settings
from tempomix.progress import Listener
from tempomix.studies.imputation.completed import Imputation, impute_dataset
from tempomix.studies.kinds import Work


def _impute(dataset: Dataset, settings: Settings, _: int, listener: Listener) -> Imputation:
    return impute_dataset(dataset, settings, listener)


def _compare(dataset: Dataset, settings: Settings, _: int, listener: Listener) -> Comparison:
    return compare_methods(build_experiment(dataset, settings), settings, listener)


IMPUTATION = Work("imputation", Settings, Imputation, _impute)


METHOD_COMPARISON = Work("method comparison", Settings, Comparison, _compare)
