"""Khronos WebCL for Python."""
