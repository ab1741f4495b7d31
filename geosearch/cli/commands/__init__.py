"""Every command with its options and help, a module for each section of `geosearch --help`.

Nothing here imports a library but click, so that help is quick. A command's `runs` names the function that does its
work. Choices that would need a heavy import are repeated here, and a test holds them equal.
"""
