"""The extensions, each as static mixins over the core, and the interfaces that they add up to."""
