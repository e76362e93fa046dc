"""Events folded into task state: phase, live range, verdict and alerts."""
