"""Run any task on one partition or, through Dask, on many."""
