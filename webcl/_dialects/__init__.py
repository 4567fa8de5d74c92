"""Call forms from before WebCL 1.0. Each rearranges its arguments and calls the 1.0 method."""
