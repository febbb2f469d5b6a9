"""The SPMF utility format."""
