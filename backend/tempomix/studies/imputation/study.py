from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.imputation import compare_methods
from tempomix.imputation.comparison import MethodComparison
from tempomix.io.dataset import Dataset
from tempomix.progress import Listener
from tempomix.studies.imputation.completed import Imputation, impute_dataset
from tempomix.studies.kinds import Work


def _impute(dataset: Dataset, settings: Settings, _: int, listener: Listener) -> Imputation:
    return impute_dataset(dataset, settings, listener)


def _compare(dataset: Dataset, settings: Settings, _: int, listener: Listener) -> MethodComparison:
    return compare_methods(build_experiment(dataset, settings), settings, listener)


IMPUTATION = Work("imputation", Settings, Imputation, _impute)
METHOD_COMPARISON = Work("method comparison", Settings, MethodComparison, _compare)
