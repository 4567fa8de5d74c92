"""Programs and kernels: building, arguments, ranges and launches."""
