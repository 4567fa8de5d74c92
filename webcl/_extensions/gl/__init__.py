"""KHR_gl_sharing, on moderngl."""
