"""WEBCL_DEBUG=1 on the host: the checks that need no kernel's help, and the telling of every finding."""
