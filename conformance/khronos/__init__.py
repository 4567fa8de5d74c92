"""`pytest conformance --khronos DIR`: KhronosGroup/WebCL-conformance, unmodified, on `webcl.strict` in Chromium."""
