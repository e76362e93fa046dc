"""What every engine shares: settings, predictions, findings, profiles and views."""
