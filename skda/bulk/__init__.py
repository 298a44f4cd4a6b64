"""Work that is spread over processes or machines, through joblib."""

from skda.bulk.cluster import on_dask
from skda.bulk.prediction import predict_in_parallel

__all__ = ["on_dask", "predict_in_parallel"]
