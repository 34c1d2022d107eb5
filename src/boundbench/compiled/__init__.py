"""Numba: how kernels are compiled and cached, and what they may ask of the processor."""
