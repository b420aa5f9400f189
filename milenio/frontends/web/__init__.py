"""The page's Python. It runs in Pyodide, in a worker, and `calls` is all that the script in page/ asks of it.

Nothing here imports Pyodide, so the tests also run it as plain Python.
"""
