"""The part that imports numba. It is loaded only when something must be compiled."""
