"""The WebCL specification as tests, for any device. `conftest.py` explains how they are written."""
