"""WebCL C: text in, checked OpenCL C out."""
