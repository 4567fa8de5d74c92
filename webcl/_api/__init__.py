"""The interfaces of WebCL 1.0 and its extensions, one class each."""
