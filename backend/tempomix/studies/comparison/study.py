"""Clustering an analysis's genes by every model and baseline."""

from tempomix.studies.comparison.rivals import BaselineRequest, Sweep, sweep
from tempomix.studies.kinds import Work

RIVALS = Work("rivals", BaselineRequest, Sweep, sweep, lambda request: len(request.rivals))
