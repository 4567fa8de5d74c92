"""Devices, contexts, queues and events: the order of commands, waiting for them, callbacks, threads and exit."""
