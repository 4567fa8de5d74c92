"""Runs a folder of kernels through webcl and through plain pyopencl, and compares the results byte for byte."""
