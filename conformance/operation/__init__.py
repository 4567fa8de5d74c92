"""What valid calls do, checked against NumPy. Every test runs on `webcl.strict` and again on `webcl`."""
