"""The tools for porting a program: `trace` records its WebCL calls, and `compare` holds one trace against another."""
