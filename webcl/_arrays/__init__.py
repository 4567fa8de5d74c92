"""JavaScript's typed arrays, ArrayBuffer and DataView, on NumPy."""
