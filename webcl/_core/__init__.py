"""The WebCL 1.0 object model, a module per interface. It checks every rule before the driver sees a call."""
