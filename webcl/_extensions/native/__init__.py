"""WEBCL_native: plain OpenCL, for contexts made after it was enabled on all of their devices."""
