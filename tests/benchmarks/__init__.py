"""What produces the documented figures. Run each as `python -m tests.benchmarks.NAME`.

Run them after `make setup`, one at a time on a quiet machine. Each measures a peer in the same run, since
ratios carry over to other machines better than times do. docs/figures.md has the results.
"""
