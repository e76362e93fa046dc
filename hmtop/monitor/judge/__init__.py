"""From that range and the engine's holdings to a verdict and alerts."""
