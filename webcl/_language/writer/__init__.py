"""A checked tree to OpenCL C, with a choice in the text wherever a guard can be left out."""
